/* Which NUMA nodes serve the cores of a NUMA domain. */
#ifndef AFFINITY_MACHINE_MEMORY_H
#define AFFINITY_MACHINE_MEMORY_H

#include <hwloc.h>
#include <stdbool.h>

enum memory_kind {
    MEMORY_ORDINARY, /* special memory (HBM, NVM, a GPU's) counts only where there is no other */
    MEMORY_FAST,     /* high-bandwidth memory, of which there may be none */
    MEMORY_KIND_COUNT
};

/* Adds to `nodes` the OS numbers of the usable nodes of that kind that are attached to `domain` or,
 * if it has none, that of the nearest. Usable means allowed and not empty. False without memory. */
bool memory_find_for_domain(hwloc_topology_t hwloc, hwloc_obj_t domain, enum memory_kind kind,
                            hwloc_bitmap_t nodes);

#endif
