#include "affinity/traffic/tiling.h"

#include <math.h>

enum {
    MOST_SAMPLES = 8192
};

struct search {
    const struct traffic *traffic;
    const struct grid *whole; /* whose tiles are sought; NULL when the grid itself is */
    struct grid shape;
    struct grid best;
    double least_cost;
};

/* Where a rank comes in a list of the tiles, each of which is a list of its ranks. */
static unsigned find_position(const struct grid *grid, const struct grid *tile, unsigned rank)
{
    unsigned tile_number = 0;
    unsigned tiles_so_far = 1;
    unsigned within = 0;
    unsigned size = 1;

    for (unsigned i = grid->dimension_count; i-- > 0;) {
        unsigned index = rank % grid->extents[i];

        tile_number += index / tile->extents[i] * tiles_so_far;
        within += index % tile->extents[i] * size;
        tiles_so_far *= grid->extents[i] / tile->extents[i];
        size *= tile->extents[i];
        rank /= grid->extents[i];
    }
    return tile_number * size + within;
}

/* By a sample of the flows, whose stride is a prime that no grid has for an extent. */
static void judge_shape(struct search *search)
{
    const struct traffic *traffic = search->traffic;
    unsigned size = grid_size(&search->shape);
    double cost = 0;

    for (size_t i = 0; i < traffic->flow_count && i < MOST_SAMPLES; i++) {
        const struct flow *flow = &traffic->flows[i * UINT32_C(2654435761) % traffic->flow_count];

        if (!search->whole)
            cost +=
                flow->bytes * grid_distance(&search->shape, flow->source, flow->destination, true);
        else if (find_position(search->whole, &search->shape, flow->source) / size !=
                 find_position(search->whole, &search->shape, flow->destination) / size)
            cost += flow->bytes;
    }
    if (cost < search->least_cost) {
        search->least_cost = cost;
        search->best = search->shape;
    }
}

/* Tries every way to make `size` of the extents from `dimension` on. */
/* NOLINTNEXTLINE(misc-no-recursion): once for each dimension */
static void try_shapes(struct search *search, unsigned dimension, unsigned size)
{
    bool is_last = dimension + 1 == search->shape.dimension_count;

    for (unsigned extent = is_last ? size : 1; extent <= size; extent++) {
        if (size % extent != 0 ||
            (search->whole && search->whole->extents[dimension] % extent != 0))
            continue;
        search->shape.extents[dimension] = extent;
        if (is_last)
            judge_shape(search);
        else
            try_shapes(search, dimension + 1, size / extent);
    }
}

struct grid tiling_guess_grid(const struct traffic *traffic)
{
    struct search search = {.traffic = traffic, .shape.dimension_count = 3, .least_cost = INFINITY};

    try_shapes(&search, 0, traffic->rank_count);
    return search.best;
}

bool tiling_list_ranks(const struct traffic *traffic, const struct grid *grid, unsigned tile_size,
                       unsigned *ranks)
{
    struct search search = {
        .traffic = traffic, .whole = grid, .shape = *grid, .least_cost = INFINITY};

    try_shapes(&search, 0, tile_size);
    for (unsigned rank = 0; search.best.dimension_count > 0 && rank < traffic->rank_count; rank++)
        ranks[find_position(grid, &search.best, rank)] = rank;
    return search.best.dimension_count > 0;
}
