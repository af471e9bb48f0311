#include "comm/link/memory_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

int memory_file_create(const char *label, size_t size)
{
    struct rlimit limit;

    /* Beyond the limit, ftruncate() would kill us with SIGXFSZ. */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
        errno = EFBIG;
        return -1;
    }

    int descriptor = memfd_create(label, MFD_CLOEXEC);
    if (descriptor < 0 ||
        (fchmod(descriptor, 0600) == 0 && ftruncate(descriptor, (off_t)size) == 0))
        return descriptor;
    close(descriptor);
    return -1;
}

struct path {
    char text[sizeof "/proc/-2147483648/fd/-2147483648"];
};

static struct path find_path(pid_t pid, int descriptor)
{
    struct path path;

    snprintf(path.text, sizeof path.text, "/proc/%d/fd/%d", pid, descriptor);
    return path;
}

int memory_file_open(pid_t pid, int descriptor)
{
    return open(find_path(pid, descriptor).text, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

uint64_t memory_file_identify(int descriptor)
{
    struct stat status;

    return fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

int memory_file_open_known(pid_t pid, int descriptor, uint64_t inode)
{
    struct stat status;

    return stat(find_path(pid, descriptor).text, &status) == 0 && status.st_ino == inode
               ? memory_file_open(pid, descriptor)
               : -1;
}

void *memory_file_map(int descriptor, size_t size)
{
    struct stat status;

    if (fstat(descriptor, &status) != 0 || (size_t)status.st_size != size)
        return NULL;

    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return start == MAP_FAILED ? NULL : start;
}
