/* What ranks get besides their CPUs: NUMA nodes, GPUs and network devices. */
#ifndef AFFINITY_LAYOUT_RESOURCES_H
#define AFFINITY_LAYOUT_RESOURCES_H

#include "affinity/layout/devices.h"

/* For the ranks of one role, in their final order. `parts` are per node, or NULL. */
bool resources_assign(struct layout *layout, const struct request *request, unsigned role,
                      const struct part_devices *parts, struct error *error);

/* The same for a layout without roles or parts. If that fails, or if the ranks could not be placed,
 * it destroys the layout and returns NULL. */
struct layout *resources_finish(struct layout *layout, bool is_placed,
                                const struct request *request, struct error *error);

#endif
