/* How ranks choose their GPUs and network devices (docs/placement.md, "Devices"). */
#ifndef AFFINITY_LAYOUT_DEVICES_H
#define AFFINITY_LAYOUT_DEVICES_H

#include "affinity/layout/layout.h"

/* The devices of one node from which the ranks of a `part` choose, as sets like a rank's. Where
 * one is NULL, they choose from all. */
struct part_devices {
    hwloc_bitmap_t gpus;
    hwloc_bitmap_t nics;
};

/* Gives the ranks of one role as many as its request asks for, beside the GPUs that they have. The
 * devices of earlier roles count as used. `parts` are per node, or NULL. */
bool devices_assign_gpus(struct layout *layout, const struct request *request, unsigned role,
                         const struct part_devices *parts, struct error *error);

/* The same for NICs, which go with those GPUs, and replace any that the ranks have. */
bool devices_assign_nics(struct layout *layout, const struct request *request, unsigned role,
                         const struct part_devices *parts, struct error *error);

/* Sets the error for a node without a usable GPU, and returns false. */
bool devices_refuse_gpus(const struct machine *machine, const struct request *request,
                         struct error *error);

#endif
