#include "affinity/layout/leftover.h"

#include <stdlib.h>

static bool copy_machines(struct leftover *leftover, unsigned count)
{
    leftover->copies = calloc(count, sizeof *leftover->copies);
    leftover->cpus = calloc(count, sizeof(hwloc_bitmap_t));
    if (!leftover->copies || !leftover->cpus)
        return false;
    leftover->count = count;
    for (unsigned node = 0; node < count; node++) {
        leftover->copies[node] = leftover->machines[node];
        leftover->cpus[node] = hwloc_bitmap_dup(leftover->machines[node].allowed_cpus);
        leftover->copies[node].allowed_cpus = leftover->cpus[node];
        if (!leftover->cpus[node])
            return false;
    }
    leftover->machines = leftover->copies;
    return true;
}

static bool remove_cores(hwloc_bitmap_t allowed, const struct topology *topology,
                         hwloc_const_bitmap_t touched)
{
    hwloc_bitmap_t cores = topology_objects_of(topology, LEVEL_CORE, touched);

    if (!cores)
        return false;
    for (unsigned i = 0; i < topology->thread_count; i++)
        if (hwloc_bitmap_isset(cores, (unsigned)topology->threads[i].objects[LEVEL_CORE]))
            hwloc_bitmap_clr(allowed, topology->threads[i].os_index);
    hwloc_bitmap_free(cores);
    return true;
}

bool leftover_subtract(struct leftover *leftover, const struct layout *layout,
                       const struct role *role)
{
    if (!leftover->copies && !copy_machines(leftover, layout->node_count))
        return false;
    for (unsigned rank = 0; rank < layout->rank_count; rank++) {
        if (!role_has_rank(role, rank))
            continue;

        unsigned node = layout->ranks[rank].node;
        struct machine *machine = &leftover->copies[node];
        if (!remove_cores(leftover->cpus[node], machine->topology,
                          layout_binding(layout, rank)->cpus))
            return false;
        /* A limit of 0 would be none. */
        if (machine->most_ranks && --machine->most_ranks == 0)
            hwloc_bitmap_zero(leftover->cpus[node]);
    }
    return true;
}

void leftover_clear(struct leftover *leftover)
{
    for (unsigned node = 0; node < leftover->count; node++)
        hwloc_bitmap_free(leftover->cpus[node]);
    free(leftover->cpus);
    free(leftover->copies);
}
