/* One node's part of the map `gpu`. */
#ifndef AFFINITY_LAYOUT_GPU_CORES_H
#define AFFINITY_LAYOUT_GPU_CORES_H

#include "affinity/layout/layout.h"

/* Adds `rank_count` ranks, each with a binding of its own, on a node that has a GPU. */
bool gpu_cores_divide(struct layout *layout, unsigned node, unsigned rank_count,
                      const struct request *request, struct error *error);

#endif
