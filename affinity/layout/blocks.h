/* What the maps `gpu` and `even` have in common: each node takes a block of consecutive ranks, and
 * divides itself among them. */
#ifndef AFFINITY_LAYOUT_BLOCKS_H
#define AFFINITY_LAYOUT_BLOCKS_H

#include "affinity/layout/layout.h"

struct block_map {
    /* Writes how many of the ranks each node takes where there is no limit. False without memory.
     */
    bool (*deal)(const struct layout *layout, const struct request *request, unsigned rank_count,
                 unsigned *counts);

    /* Adds so many ranks on a node. */
    bool (*divide)(struct layout *layout, unsigned node, unsigned rank_count,
                   const struct request *request, struct error *error);
};

/* Replaces the layout's ranks. */
bool blocks_place(struct layout *layout, const struct block_map *map, const struct request *request,
                  unsigned rank_count, struct error *error);

/* The same for `most` ranks, or for as many as fit if that is fewer. */
bool blocks_place_up_to(struct layout *layout, const struct block_map *map,
                        const struct request *request, size_t most, struct error *error);

#endif
