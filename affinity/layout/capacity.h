/* What a map of levels makes of one node, however many ranks there are. It is for explaining. */
#ifndef AFFINITY_LAYOUT_CAPACITY_H
#define AFFINITY_LAYOUT_CAPACITY_H

#include "affinity/machine/machine.h"
#include "affinity/request/request.h"

struct capacity {
    unsigned thread_count; /* that `cpus` and `smt` leave of the allowed ones */
    unsigned position_count;
    size_t room; /* for ranks within the limits; it stops counting above MOST_RANKS */
    hwloc_bitmap_t
        skipped[LEVEL_COUNT]; /* the anchors that each limit turns away in the first pass */
};

/* False without memory. Clear the capacity either way. */
bool capacity_measure(struct capacity *capacity, const struct machine *machine,
                      const struct request *request);
void capacity_clear(struct capacity *capacity);

#endif
