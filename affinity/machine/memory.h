/* Which NUMA nodes serve the cores of a NUMA domain. */
#ifndef AFFINITY_MACHINE_MEMORY_H
#define AFFINITY_MACHINE_MEMORY_H

#include <hwloc.h>
#include <stdbool.h>

enum memory_kind {
    MEMORY_ORDINARY, /* special memory (HBM, NVM, CXL) counts only where there is no other */
    MEMORY_FAST,     /* high-bandwidth memory, of which there may be none */
    MEMORY_KIND_COUNT
};

/* The OS numbers of the machine's nodes of that kind that are allowed and not empty. A GPU's memory
 * is never among them. The caller frees the set; NULL without memory. */
hwloc_bitmap_t memory_find_usable(hwloc_topology_t hwloc, enum memory_kind kind);

/* Adds to `nodes` the usable ones that are attached to `domain` or, if it has none, the nearest.
 * False without memory. */
bool memory_find_for_domain(hwloc_topology_t hwloc, hwloc_obj_t domain, hwloc_const_bitmap_t usable,
                            hwloc_bitmap_t nodes);

#endif
