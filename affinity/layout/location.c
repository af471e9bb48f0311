#include "affinity/layout/location.h"

#include <stdlib.h>

const enum level boundary_levels[BOUNDARY_COUNT] = {LEVEL_NODE, LEVEL_SOCKET, LEVEL_NUMA,
                                                    LEVEL_L3,   LEVEL_L2,     LEVEL_CORE};

static struct location locate(const struct topology *topology, hwloc_const_bitmap_t cpus)
{
    struct location location = {0};
    bool is_first = true;

    for (unsigned row = 0; row < topology->thread_count; row++) {
        if (!hwloc_bitmap_isset(cpus, topology->threads[row].os_index))
            continue;
        for (unsigned boundary = 0; boundary < BOUNDARY_COUNT; boundary++) {
            unsigned object =
                (unsigned)(topology->threads[row].objects[boundary_levels[boundary]] + 1);

            if (is_first)
                location.objects[boundary] = object;
            else if (location.objects[boundary] != object)
                location.objects[boundary] |= SEVERAL_OBJECTS;
        }
        location.row = is_first ? row : location.row;
        is_first = false;
    }
    return location;
}

struct location *locations_make(const struct layout *layout)
{
    struct location *of_binding = calloc(layout->binding_count, sizeof *of_binding);
    struct location *locations = of_binding ? calloc(layout->rank_count, sizeof *locations) : NULL;

    for (unsigned rank = 0; locations && rank < layout->rank_count; rank++) {
        struct location *known = &of_binding[layout->ranks[rank].binding];

        if (known->objects[0] == 0)
            *known =
                locate(layout_machine(layout, rank)->topology, layout_binding(layout, rank)->cpus);
        locations[rank] = *known;
        locations[rank].objects[0] = layout->ranks[rank].node + 1;
    }
    free(of_binding);
    return locations;
}

static int compare_locations(const void *left_pointer, const void *right_pointer,
                             void *locations_pointer)
{
    const struct location *locations = locations_pointer;
    const struct location *left = &locations[*(const unsigned *)left_pointer];
    const struct location *right = &locations[*(const unsigned *)right_pointer];

    if (left->objects[0] != right->objects[0])
        return (int)left->objects[0] - (int)right->objects[0];
    return left->row != right->row ? (int)left->row - (int)right->row
                                   : (left > right) - (left < right);
}

unsigned *locations_walk(const struct location *locations, unsigned count)
{
    unsigned *walk = calloc(count + 1, sizeof *walk);

    if (!walk)
        return NULL;
    for (unsigned location = 0; location < count; location++)
        walk[location] = location;
    qsort_r(walk, count, sizeof *walk, compare_locations, (void *)locations);
    return walk;
}
