/* The engine: requests + machines -> a node and a set of CPUs for every rank, by the rules in
 * docs/placement.md. It prints nothing and keeps no state. A layout borrows its machines.
 *
 * For a single request, the locality property joins srun's plan to slurmstepd's: the k ranks that
 * land on a node get, in rank order, what the same request gives for that node alone and k ranks.
 */
#ifndef AFFINITY_LAYOUT_ENGINE_H
#define AFFINITY_LAYOUT_ENGINE_H

#include "affinity/layout/role.h"

/* Places the roles in their order, each as if it were the whole job, on the cores that no earlier
 * one touches. They must divide the `rank_count` ranks among them. */
struct layout *layout_create_for_roles(const struct role *roles, unsigned role_count,
                                       const struct machine *machines, unsigned node_count,
                                       unsigned rank_count, struct error *error);

/* The same with one request for all ranks. For a `rank_count` of 0 it places a rank per core (per
 * group, for a wide binding; per GPU, for that map), or as many as fit if that is fewer. */
struct layout *layout_create(const struct request *request, const struct machine *machines,
                             unsigned node_count, unsigned rank_count, struct error *error);

/* The map `gpu` on one machine, where the launcher has named each rank's GPU by its number. */
struct layout *layout_beside_gpus(const struct request *request, const struct machine *machine,
                                  const unsigned *gpus, unsigned rank_count, struct error *error);

/* For any other map: gives the ranks these GPUs, and the NICs that go with them. */
bool layout_give_gpus(struct layout *layout, const struct request *request, const unsigned *gpus,
                      struct error *error);

#endif
