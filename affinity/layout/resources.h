/* What ranks get besides their CPUs: NUMA nodes, a GPU and a network device (docs/placement.md,
 * "Devices"). */
#ifndef AFFINITY_LAYOUT_RESOURCES_H
#define AFFINITY_LAYOUT_RESOURCES_H

#include "affinity/layout/role.h"

/* For the role's ranks, in their final order. Those that have a GPU keep it, and the devices of
 * other ranks count as used. */
bool resources_assign(struct layout *layout, const struct role *role, struct error *error);

/* Only the NICs, for ranks whose GPUs have changed. */
bool resources_assign_nics(struct layout *layout, const struct role *role, struct error *error);

/* Gives all ranks their memory and devices. If that fails, or if they could not be placed, it
 * destroys the layout and returns NULL. */
struct layout *resources_finish(struct layout *layout, bool is_placed,
                                const struct request *request, struct error *error);

/* Sets the error for a node without a usable GPU, and returns false. */
bool resources_refuse_gpus(const struct machine *machine, const struct request *request,
                           struct error *error);

#endif
