/* The engine: a request + machines -> a node and a set of CPUs for every rank, by the rules in
 * docs/placement.md. It prints nothing and keeps no state. A layout borrows its machines.
 *
 * The locality property joins srun's plan to slurmstepd's: the k ranks of one role that land on a
 * node get, in rank order, what that role gets on the node alone with k ranks. */
#ifndef AFFINITY_LAYOUT_ENGINE_H
#define AFFINITY_LAYOUT_ENGINE_H

#include "affinity/layout/layout.h"

/* Places the roles in their order, and then the other ranks, each as if they were the whole job, on
 * the cores that no earlier role touches. For a `rank_count` of 0 the other ranks are one per core
 * (per group, for a wide binding; per GPU, for that map), or as many as fit if that is fewer. */
struct layout *layout_create(const struct request *request, const struct machine *machines,
                             unsigned node_count, unsigned rank_count, struct error *error);

/* The tasks that a launcher has put on one node. */
struct node_tasks {
    unsigned count;
    const unsigned *ranks; /* in the job; may be NULL for a request without roles */
    hwloc_bitmap_t *gpus;  /* where the launcher has named those of each task; else NULL */
};

/* Their layout, which has a rank for each task. */
struct layout *layout_create_on_node(const struct request *request, const struct machine *machine,
                                     const struct node_tasks *tasks, struct error *error);

/* Gives each rank of one node's layout these GPUs instead, and the NICs that go with them. */
bool layout_give_gpus(struct layout *layout, const struct request *request, hwloc_bitmap_t *gpus,
                      struct error *error);

#endif
