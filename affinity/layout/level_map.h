/* A map of levels: the nodes' sweeps, merged, and walked in passes within the limits. */
#ifndef AFFINITY_LAYOUT_LEVEL_MAP_H
#define AFFINITY_LAYOUT_LEVEL_MAP_H

#include "affinity/layout/layout.h"

/* Fills an empty layout. For a `rank_count` of 0, see layout_create(). */
bool level_map_place(struct layout *layout, const struct request *request, unsigned rank_count,
                     struct error *error);

#endif
