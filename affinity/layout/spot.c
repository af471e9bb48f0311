#include "affinity/layout/spot.h"

#include <stdlib.h>

const enum level boundary_levels[BOUNDARY_COUNT] = {LEVEL_NODE, LEVEL_SOCKET, LEVEL_NUMA,
                                                    LEVEL_L3,   LEVEL_L2,     LEVEL_CORE};

static struct spot locate(const struct topology *topology, hwloc_const_bitmap_t cpus)
{
    struct spot spot = {0};
    bool is_first = true;

    for (unsigned row = 0; row < topology->thread_count; row++) {
        if (!hwloc_bitmap_isset(cpus, topology->threads[row].os_index))
            continue;
        for (unsigned boundary = 0; boundary < BOUNDARY_COUNT; boundary++) {
            unsigned object =
                (unsigned)(topology->threads[row].objects[boundary_levels[boundary]] + 1);

            if (is_first)
                spot.objects[boundary] = object;
            else if (spot.objects[boundary] != object)
                spot.objects[boundary] |= SEVERAL_OBJECTS;
        }
        spot.row = is_first ? row : spot.row;
        is_first = false;
    }
    return spot;
}

struct spot *spots_make(const struct layout *layout)
{
    struct spot *of_binding = calloc(layout->binding_count, sizeof *of_binding);
    struct spot *spots = of_binding ? calloc(layout->rank_count, sizeof *spots) : NULL;

    for (unsigned rank = 0; spots && rank < layout->rank_count; rank++) {
        struct spot *known = &of_binding[layout->ranks[rank].binding];

        if (known->objects[0] == 0)
            *known =
                locate(layout_machine(layout, rank)->topology, layout_binding(layout, rank)->cpus);
        spots[rank] = *known;
        spots[rank].objects[0] = layout->ranks[rank].node + 1;
    }
    free(of_binding);
    return spots;
}
