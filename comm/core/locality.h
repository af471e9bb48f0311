/* Where this process is bound, from the kernel's own lists. Loading hwloc's whole topology would
 * take each rank of a large node far longer. */
#ifndef COMM_CORE_LOCALITY_H
#define COMM_CORE_LOCALITY_H

#include <sys/types.h>

struct hwloc_bitmap_s;

/* Each is the first OS CPU of the object that holds all of the process's, or -1. */
struct locality {
    int l3;
    int numa_node;
};

struct locality locality_find(void);

/* The OS CPUs of a process, or of this thread for 0; and those of a CPU's core. Both are empty if
 * the kernel does not tell. */
void locality_read_affinity(pid_t pid, struct hwloc_bitmap_s *cpus);
void locality_read_core(int cpu, struct hwloc_bitmap_s *cpus);

#endif
