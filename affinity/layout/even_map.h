/* The map `even`: ranks go to the nodes in blocks, and share each along its boundaries. */
#ifndef AFFINITY_LAYOUT_EVEN_MAP_H
#define AFFINITY_LAYOUT_EVEN_MAP_H

#include "affinity/layout/layout.h"

/* Fills an empty layout. For a `rank_count` of 0, see layout_create(). */
bool even_map_place(struct layout *layout, const struct request *request, unsigned rank_count,
                    struct error *error);

#endif
