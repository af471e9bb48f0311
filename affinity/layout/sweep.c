#include "affinity/layout/sweep.h"

#include <stdlib.h>

/* A thread, for sorting by its objects at two levels. */
struct lineage {
    int outer;
    int inner;
    unsigned thread;
};

static int compare_lineages(const void *left_pointer, const void *right_pointer)
{
    const struct lineage *left = left_pointer;
    const struct lineage *right = right_pointer;

    return left->outer != right->outer ? left->outer - right->outer : left->inner - right->inner;
}

/* A coordinate is the place of a thread's object among those inside the enclosing named level. */
static void set_coordinates(struct position *positions, struct lineage *lineages,
                            const struct selection *selection, const struct map *map,
                            unsigned token)
{
    enum level inner = map->levels[token];
    enum level outer = selection_enclosing_level(selection, map, inner);
    uint16_t coordinate = 0;

    for (unsigned i = 0; i < selection->thread_count; i++) {
        const int *objects = selection->threads[i].objects;

        lineages[i] = (struct lineage){objects[outer], objects[inner], i};
    }
    qsort(lineages, selection->thread_count, sizeof *lineages, compare_lineages);
    for (unsigned i = 0; i < selection->thread_count; i++) {
        if (i == 0 || lineages[i].outer != lineages[i - 1].outer)
            coordinate = 0;
        else if (lineages[i].inner != lineages[i - 1].inner)
            coordinate++;
        positions[lineages[i].thread].coordinates[token] = coordinate;
    }
}

int position_compare(const struct position *left, const struct position *right,
                     unsigned first_token)
{
    for (unsigned token = LEVEL_COUNT; token-- > first_token;)
        if (left->coordinates[token] != right->coordinates[token])
            return left->coordinates[token] - right->coordinates[token];
    return 0;
}

static int compare_positions(const void *left, const void *right)
{
    return position_compare(left, right, 0);
}

bool sweep_make(struct sweep *sweep, const struct selection *selection, const struct groups *groups,
                const struct map *map)
{
    struct lineage *lineages = calloc(selection->thread_count + 1, sizeof *lineages);
    struct position *positions = calloc(selection->thread_count + 1, sizeof *positions);

    *sweep = (struct sweep){.positions = positions};
    if (!lineages || !positions) {
        free(lineages);
        return false;
    }
    for (unsigned token = 0; token < map->length; token++)
        set_coordinates(positions, lineages, selection, map, token);
    free(lineages);

    for (unsigned i = 0; i < selection->thread_count; i++) {
        positions[i].anchor = (uint16_t)i;
        if (groups->anchoring[i])
            positions[sweep->length++] = positions[i];
    }
    qsort(positions, sweep->length, sizeof *positions, compare_positions);
    return true;
}

void sweep_clear(struct sweep *sweep)
{
    free(sweep->positions);
    *sweep = (struct sweep){0};
}
