/* Sharing a node's threads among ranks, along the boundaries of its hardware (docs/placement.md,
 * "Shares"). The map `even` and the option `part` both do so. */
#ifndef AFFINITY_LAYOUT_SHARES_H
#define AFFINITY_LAYOUT_SHARES_H

#include "affinity/layout/selection.h"

/* Gives each of the ranks its run of the selection's threads, which it may put into another order.
 * The runs ascend, and are the same for ranks that have to take one thread. The selection must not
 * be empty. The caller frees the array; NULL without memory. */
struct span *shares_make(struct selection *selection, unsigned rank_count);

/* Whether any two ranks have one thread. */
bool shares_overlap(const struct span *shares, unsigned rank_count);

/* Adds the OS numbers of a share. False without memory. */
bool share_add_cpus(hwloc_bitmap_t cpus, const struct selection *selection, struct span share);

#endif
