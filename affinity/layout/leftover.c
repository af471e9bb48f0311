#include "affinity/layout/leftover.h"

#include <stdlib.h>

struct leftover_node {
    hwloc_bitmap_t touched; /* by earlier roles */
    unsigned rank_count;    /* theirs */

    /* These are empty where the node is like the one before it, and borrows from that. */
    hwloc_bitmap_t cpus;
    struct part part;
    const struct device **gpus;
};

static bool note_earlier_ranks(struct leftover *leftover, const struct layout *layout)
{
    for (unsigned rank = 0; rank < layout->rank_count; rank++) {
        struct leftover_node *node = &leftover->nodes[layout->ranks[rank].node];

        node->rank_count++;
        if (hwloc_bitmap_or(node->touched, node->touched, layout_binding(layout, rank)->cpus) != 0)
            return false;
    }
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

static bool keep_gpus_of_part(struct leftover_node *node, struct machine *machine)
{
    hwloc_const_bitmap_t numbers = node->part.devices.gpus;
    size_t count = 0;

    node->gpus = calloc((size_t)hwloc_bitmap_weight(numbers) + 1, sizeof(const struct device *));
    for (int gpu = -1; node->gpus && (gpu = hwloc_bitmap_next(numbers, gpu)) >= 0;)
        node->gpus[count++] = machine_find_gpu(machine, (unsigned)gpu);
    machine->gpus = node->gpus;
    return node->gpus != NULL;
}

/* `machine` is a copy of the whole node. */
static bool narrow(struct leftover_node *node, struct machine *machine,
                   const struct request *request, struct error *error)
{
    if (request->part_count && !part_find(&node->part, machine, request, error))
        return false;
    node->cpus = hwloc_bitmap_dup(request->part_count ? node->part.cpus : machine->allowed_cpus);
    if (!node->cpus || !remove_cores(node->cpus, machine->topology, node->touched) ||
        (request->map.kind == MAP_GPU && node->part.devices.gpus &&
         !keep_gpus_of_part(node, machine)))
        return error_no_memory(error);
    machine->allowed_cpus = node->cpus;

    /* A limit of 0 would be none. */
    if (machine->most_ranks > node->rank_count)
        machine->most_ranks -= node->rank_count;
    else if (machine->most_ranks)
        hwloc_bitmap_zero(node->cpus);
    return true;
}

static bool narrow_all(struct leftover *leftover, const struct machine *machines,
                       const struct request *request, struct error *error)
{
    const struct leftover_node *model = NULL;

    for (unsigned i = 0; i < leftover->node_count; i++) {
        struct leftover_node *node = &leftover->nodes[i];
        bool is_like_last = model && machine_is_like(&machines[i], &machines[i - 1]) &&
                            node->rank_count == model->rank_count &&
                            hwloc_bitmap_isequal(node->touched, model->touched);

        if (is_like_last) {
            leftover->own_machines[i] = leftover->own_machines[i - 1];
            leftover->own_machines[i].name = machines[i].name;
        } else {
            model = node;
            leftover->own_machines[i] = machines[i];
            if (!narrow(node, &leftover->own_machines[i], request, error))
                return false;
        }
        if (leftover->parts)
            leftover->parts[i] = model->part.devices;
    }
    return true;
}

bool leftover_make(struct leftover *leftover, const struct machine *machines, unsigned node_count,
                   const struct request *request, struct layout *const *earlier,
                   unsigned earlier_count, struct error *error)
{
    *leftover = (struct leftover){.machines = machines, .request = *request};
    if (!request->part_count && earlier_count == 0)
        return true;
    if (request->part_count)
        leftover->request.spare_count = 0;
    leftover->machines = leftover->own_machines = calloc(node_count, sizeof *machines);
    leftover->nodes = calloc(node_count, sizeof *leftover->nodes);

    bool made =
        leftover->machines && leftover->nodes &&
        (!request->part_count || (leftover->parts = calloc(node_count, sizeof *leftover->parts)));
    for (; made && leftover->node_count < node_count; leftover->node_count++)
        made = (leftover->nodes[leftover->node_count].touched = hwloc_bitmap_alloc()) != NULL;
    for (unsigned i = 0; made && i < earlier_count; i++)
        made = note_earlier_ranks(leftover, earlier[i]);
    return made ? narrow_all(leftover, machines, request, error) : error_no_memory(error);
}

void leftover_clear(struct leftover *leftover)
{
    for (unsigned i = 0; i < leftover->node_count; i++) {
        hwloc_bitmap_free(leftover->nodes[i].touched);
        hwloc_bitmap_free(leftover->nodes[i].cpus);
        part_clear(&leftover->nodes[i].part);
        free((void *)leftover->nodes[i].gpus);
    }
    free(leftover->nodes);
    free(leftover->own_machines);
    free(leftover->parts);
}
