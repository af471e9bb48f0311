/* Shared memory as a memfd, which other processes open through /proc. It has no name that another
 * user could find, and goes with the last process that maps it, however that ends. */
#ifndef COMM_LINK_MEMORY_FILE_H
#define COMM_LINK_MEMORY_FILE_H

#include <stdint.h>
#include <sys/types.h>

/* Both return a descriptor, or -1 with errno set. The second opens any descriptor of a process. */
int memory_file_create(const char *label, size_t size);
int memory_file_open(pid_t pid, int descriptor);

/* A descriptor's inode, or 0. And opening another's only if it has that inode: its process may have
 * ended, or be another one in our PID namespace. */
uint64_t memory_file_identify(int descriptor);
int memory_file_open_known(pid_t pid, int descriptor, uint64_t inode);

/* NULL unless the file has exactly that size. */
void *memory_file_map(int descriptor, size_t size);

#endif
