/* What ranks get besides their CPUs: NUMA nodes, a GPU and a network device (docs/placement.md,
 * "Devices"). */
#ifndef AFFINITY_LAYOUT_EQUIPMENT_H
#define AFFINITY_LAYOUT_EQUIPMENT_H

#include "affinity/layout/layout.h"

/* For ranks in their final order. Those that have a GPU keep it. */
bool equipment_assign(struct layout *layout, const struct request *request, struct error *error);

/* Only the NICs, for ranks whose GPUs have changed. */
bool equipment_assign_nics(struct layout *layout, const struct request *request,
                           struct error *error);

/* Sets the error for a node without a usable GPU, and returns false. */
bool equipment_refuse_gpus(const struct machine *machine, const struct request *request,
                           struct error *error);

#endif
