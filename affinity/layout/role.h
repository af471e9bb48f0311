/* A request for some of a job's ranks. */
#ifndef AFFINITY_LAYOUT_ROLE_H
#define AFFINITY_LAYOUT_ROLE_H

#include "affinity/layout/layout.h"

/* Both are borrowed. */
struct role {
    const struct request *request;
    hwloc_const_bitmap_t ranks; /* NULL for all, in a job's only role */
};

static inline bool role_has_rank(const struct role *role, unsigned rank)
{
    return !role->ranks || hwloc_bitmap_isset(role->ranks, rank);
}

#endif
