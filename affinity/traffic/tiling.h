/* For traffic on a grid, whole tiles beat what bisection finds. */
#ifndef AFFINITY_TRAFFIC_TILING_H
#define AFFINITY_TRAFFIC_TILING_H

#include "affinity/request/grid.h"
#include "affinity/traffic/traffic.h"

/* The grid of two or three dimensions on which the traffic goes the shortest way. */
struct grid tiling_guess_grid(const struct traffic *traffic);

/* Lists the ranks tile by tile, for the tiles of that size which the fewest bytes leave. False if
 * no tile of that size divides the grid. */
bool tiling_list_ranks(const struct traffic *traffic, const struct grid *grid, unsigned tile_size,
                       unsigned *ranks);

#endif
