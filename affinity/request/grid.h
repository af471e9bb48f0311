/* A Cartesian grid of ranks, such as "8x8x4". The last index changes fastest, as in MPI. */
#ifndef AFFINITY_REQUEST_GRID_H
#define AFFINITY_REQUEST_GRID_H

#include "common/error.h"
#include "common/text.h"

enum {
    MOST_DIMENSIONS = 8
};

struct grid {
    unsigned dimension_count;
    unsigned extents[MOST_DIMENSIONS];
};

bool grid_parse(const char *text, struct grid *grid, struct error *error);
struct quoted grid_format(const struct grid *grid);
unsigned grid_size(const struct grid *grid);

/* The steps from one rank to another along the axes; with `wraps`, round the edges too. */
unsigned grid_distance(const struct grid *grid, unsigned rank, unsigned other, bool wraps);

/* The most even grid of that size, in up to three dimensions. The largest changes fastest. */
struct grid grid_most_even(unsigned size, unsigned dimension_count);

#endif
