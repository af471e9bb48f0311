/* The map `gpu`: ranks go to the GPUs in blocks, and divide the cores that are nearest to them. */
#ifndef AFFINITY_LAYOUT_GPU_MAP_H
#define AFFINITY_LAYOUT_GPU_MAP_H

#include "affinity/layout/layout.h"

/* Fills an empty layout. With a `rank_count` of 0 it places a rank per GPU, as far as they fit. */
bool gpu_map_place(struct layout *layout, const struct request *request, unsigned rank_count,
                   struct error *error);

#endif
