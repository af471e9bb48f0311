/* The engine: request + machines -> a node and a set of CPUs for every rank, by the rules in
 * docs/placement.md. It prints nothing and keeps no state.
 *
 * The locality property joins srun's plan to slurmstepd's: the k ranks that land on a node get, in
 * rank order, what the same request gives for that node alone and k ranks. */
#ifndef AFFINITY_LAYOUT_LAYOUT_H
#define AFFINITY_LAYOUT_LAYOUT_H

#include "affinity/machine/topology.h"
#include "affinity/request/request.h"

/* Shared by all ranks that have the same CPUs on nodes that are alike. */
struct binding {
    hwloc_bitmap_t cpus;   /* OS numbers */
    hwloc_bitmap_t memory; /* OS numbers of NUMA nodes; NULL without a memory policy */
};

struct rank {
    unsigned node;    /* an index into the machines */
    unsigned binding; /* an index into the bindings */
    unsigned anchor;  /* orders the ranks of one node as their hardware is ordered */
};

struct layout {
    const struct machine *machines;
    unsigned node_count;
    struct rank *ranks;
    unsigned rank_count;
    struct binding *bindings;
    unsigned binding_count;
    /* For a level of the map that numbers nothing, the named level that it coincides with on every
     * node. For all other levels, the level itself. */
    enum level coincides_with[LEVEL_COUNT];
};

/* Places `rank_count` ranks on one or more machines, which the layout borrows. With 0 it places a
 * rank per core (per group, for a wide binding), or as many as fit if that is fewer. */
struct layout *layout_create(const struct request *request, const struct machine *machines,
                             unsigned node_count, unsigned rank_count, struct error *error);

void layout_destroy(struct layout *layout);

static inline const struct binding *layout_binding(const struct layout *layout, unsigned rank)
{
    return &layout->bindings[layout->ranks[rank].binding];
}

/* How many ranks each node has. The caller frees the array; NULL without memory. */
unsigned *layout_count_per_node(const struct layout *layout);

#endif
