/* Which CPUs of a hybrid processor are its fast ones. hwloc's top kind alone will not do: a few
 * favoured cores, or a slightly higher clock, make a kind of their own. */
#ifndef AFFINITY_MACHINE_CPU_KINDS_H
#define AFFINITY_MACHINE_CPU_KINDS_H

#include <hwloc.h>
#include <stdbool.h>

/* Fills an empty set, or leaves it empty if all CPUs are alike. False without memory. */
bool cpu_kinds_find_performance(hwloc_topology_t hwloc, hwloc_bitmap_t cpus);

#endif
