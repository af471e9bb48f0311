/* One node's part of the map `gpu`. */
#ifndef AFFINITY_LAYOUT_GPU_CORES_H
#define AFFINITY_LAYOUT_GPU_CORES_H

#include "affinity/layout/layout.h"

/* Adds a rank for each of the `gpus`, which are numbers of the node's, with a binding of its own
 * beside that GPU. */
bool gpu_cores_divide(struct layout *layout, unsigned node, const unsigned *gpus,
                      unsigned rank_count, const struct request *request, struct error *error);

#endif
