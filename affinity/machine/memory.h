/* Which NUMA nodes serve the cores of a NUMA domain. */
#ifndef AFFINITY_MACHINE_MEMORY_H
#define AFFINITY_MACHINE_MEMORY_H

#include <hwloc.h>
#include <stdbool.h>

/* Adds to `nodes` the OS numbers of the usable nodes attached to `domain` or, if it has none, that
 * of the nearest usable node. Usable means allowed and not empty. Special memory (HBM, NVM, a
 * GPU's) counts only on a machine that has no other. False without memory. */
bool memory_find_for_domain(hwloc_topology_t hwloc, hwloc_obj_t domain, hwloc_bitmap_t nodes);

#endif
