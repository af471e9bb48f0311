/* Where this process is bound, from the kernel's own lists. Loading hwloc's whole topology would
 * take each rank of a large node far longer. */
#ifndef COMM_CORE_PLACE_H
#define COMM_CORE_PLACE_H

#include <hwloc.h>

/* Each is the first OS CPU of the object that holds all of the process's, or -1. */
struct place {
    int l3;
    int numa_node;
};

struct place place_find(void);

/* The OS CPUs of a process, or of this thread for 0; and those of a CPU's core. Both are empty if
 * the kernel does not tell. */
void place_read_affinity(pid_t pid, hwloc_bitmap_t cpus);
void place_read_core(int cpu, hwloc_bitmap_t cpus);

#endif
