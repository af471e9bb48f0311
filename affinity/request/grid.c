#include "affinity/request/grid.h"

#include "affinity/bounds.h"

#include <string.h>

bool grid_parse(const char *text, struct grid *grid, struct error *error)
{
    unsigned size = 1;

    *grid = (struct grid){0};
    do {
        unsigned extent;

        text = text_skip_blanks(text);
        if (grid->dimension_count == MOST_DIMENSIONS ||
            !text_scan_number(&text, MOST_RANKS / size, &extent) || extent == 0)
            break;
        grid->extents[grid->dimension_count++] = extent;
        size *= extent;
        text = text_skip_blanks(text);
        if (!*text)
            return true;
    } while (strchr("xX,*", *text++));
    return error_malformed(error, "write up to %d extents, as in 8x8x4, for at most %d ranks",
                           MOST_DIMENSIONS, MOST_RANKS);
}

struct quoted grid_format(const struct grid *grid)
{
    struct quoted result = {""};

    for (unsigned i = 0; i < grid->dimension_count; i++) {
        size_t used = strlen(result.text);

        snprintf(result.text + used, sizeof result.text - used, "%s%u", i ? "x" : "",
                 grid->extents[i]);
    }
    return result;
}

unsigned grid_size(const struct grid *grid)
{
    unsigned size = 1;

    for (unsigned i = 0; i < grid->dimension_count; i++)
        size *= grid->extents[i];
    return size;
}

unsigned grid_distance(const struct grid *grid, unsigned rank, unsigned other, bool wraps)
{
    unsigned distance = 0;

    for (unsigned i = grid->dimension_count; i-- > 0;) {
        unsigned extent = grid->extents[i];
        unsigned steps = rank % extent > other % extent ? rank % extent - other % extent
                                                        : other % extent - rank % extent;

        distance += wraps && extent - steps < steps ? extent - steps : steps;
        rank /= extent;
        other /= extent;
    }
    return distance;
}

/* Most even means the least sum of the extents. */
struct grid grid_most_even(unsigned size, unsigned dimension_count)
{
    unsigned best[3] = {1, 1, size};
    struct grid grid = {.dimension_count = dimension_count};

    for (unsigned low = 1; low == 1 || (dimension_count == 3 && low * low * low <= size); low++) {
        for (unsigned middle = low;
             dimension_count > 1 && size % low == 0 && middle * middle <= size / low; middle++) {
            unsigned high = size / low / middle;

            if (low * middle * high == size && low + middle + high < best[0] + best[1] + best[2])
                memcpy(best, (unsigned[]){low, middle, high}, sizeof best);
        }
    }
    memcpy(grid.extents, best + 3 - dimension_count, dimension_count * sizeof *best);
    return grid;
}
