/* The sets of CPUs that a node offers for binding: groups of W objects of the bind level. Groups
 * never overlap, and keep within the levels of the map where they can (docs/placement.md,
 * "Binding"). */
#ifndef AFFINITY_LAYOUT_GROUPS_H
#define AFFINITY_LAYOUT_GROUPS_H

#include "affinity/layout/selection.h"

enum {
    NO_GROUP = -1
};

struct groups {
    unsigned count;
    int *of_thread;  /* per selected thread: its group, or NO_GROUP if it stays idle */
    bool *anchoring; /* per selected thread: whether it is in the first object of its group */
};

/* With `at_one_level`, it cuts only at the innermost level where every object has enough. Without,
 * it does so only if that gives more groups. False without memory. Clear the groups either way. */
bool groups_make(struct groups *groups, const struct selection *selection,
                 const struct request *request, bool at_one_level);

void groups_clear(struct groups *groups);

#endif
