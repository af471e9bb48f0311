/* Which CPUs the ranks of each GPU may take under the map `gpu`.
 *
 * The units that ranks take are cores, or objects of the bind level, numbered as in the selection.
 * A pool is the units that are nearest to one or more GPUs. Pools come from a tree, so two of them
 * are nested or have nothing in common. */
#ifndef AFFINITY_LAYOUT_GPU_POOLS_H
#define AFFINITY_LAYOUT_GPU_POOLS_H

#include "affinity/layout/selection.h"

struct pool {
    unsigned gpu; /* the first of those that share it */
    struct span units;
    struct span reach; /* the same, or more where a given width needs them */
    unsigned rank_count;
    unsigned width; /* the units that each rank takes */
};

struct pools {
    struct pool *list; /* the smallest first, as their ranks have no other choice */
    unsigned count;
    struct pool **of_gpu;
};

/* `gpus` holds the GPU of each of the ranks. False without memory; clear the pools either way. */
bool pools_make(struct pools *pools, const struct machine *machine,
                const struct selection *selection, const struct request *request,
                const unsigned *gpus, unsigned rank_count);

void pools_clear(struct pools *pools);

/* The ranks of the pools that lie within these units. */
unsigned pools_count_ranks(const struct pools *pools, struct span units);

/* Whether all its ranks are bound to one socket, say, that is around all of the pool. */
static inline bool pool_is_shared(const struct pool *pool, enum level bind_level)
{
    return pool->units.count == 1 && pool->width == 1 && bind_level <= LEVEL_L3;
}

static inline bool span_holds(struct span outer, struct span inner)
{
    return inner.first >= outer.first && inner.first + inner.count <= outer.first + outer.count;
}

#endif
