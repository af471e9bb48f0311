#include "affinity/layout/layout.h"

#include <stdlib.h>

struct layout *layout_create_empty(const struct machine *machines, unsigned node_count)
{
    struct layout *layout = calloc(1, sizeof *layout);

    if (!layout)
        return NULL;
    layout->machines = machines;
    layout->node_count = node_count;
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        layout->coincides_with[level] = level;
    return layout;
}

static void drop_ranks(struct layout *layout)
{
    for (unsigned i = 0; i < layout->binding_count; i++) {
        hwloc_bitmap_free(layout->bindings[i].cpus);
        hwloc_bitmap_free(layout->bindings[i].memory);
    }
    for (unsigned i = 0; i < layout->device_set_count; i++)
        hwloc_bitmap_free(layout->device_sets[i]);
    free(layout->device_sets);
    free(layout->bindings);
    free(layout->ranks);
    layout->device_sets = NULL;
    layout->last_device_set = 0;
    layout->binding_count = layout->rank_count = layout->device_set_count = 0;
}

bool layout_make_room(struct layout *layout, unsigned rank_count)
{
    drop_ranks(layout);
    layout->ranks = calloc(rank_count + 1, sizeof *layout->ranks);
    layout->bindings = calloc(rank_count + 1, sizeof *layout->bindings);
    return layout->ranks && layout->bindings;
}

hwloc_bitmap_t layout_add_rank(struct layout *layout, unsigned node)
{
    layout->ranks[layout->rank_count++] =
        (struct rank){.node = node, .binding = layout->binding_count};
    return layout->bindings[layout->binding_count++].cpus = hwloc_bitmap_alloc();
}

void layout_destroy(struct layout *layout)
{
    if (layout)
        drop_ranks(layout);
    free(layout);
}

/* A layout has few such sets, however many ranks it has, and each node's come in the same order. */
bool layout_keep_devices(struct layout *layout, hwloc_const_bitmap_t devices,
                         hwloc_const_bitmap_t *kept)
{
    unsigned *last = &layout->last_device_set;

    for (unsigned tried = 0; tried < layout->device_set_count; tried++) {
        if (hwloc_bitmap_isequal(*kept = layout->device_sets[*last], devices))
            return true;
        *last = *last + 1 < layout->device_set_count ? *last + 1 : 0;
    }

    hwloc_bitmap_t *sets =
        reallocarray(layout->device_sets, layout->device_set_count + 1, sizeof(hwloc_bitmap_t));
    if (!sets)
        return false;
    layout->device_sets = sets;
    *kept = sets[layout->device_set_count] = hwloc_bitmap_dup(devices);
    layout->device_set_count += *kept != NULL;
    return *kept != NULL;
}

bool layout_is_same_place(const struct layout *layout, unsigned rank, unsigned other)
{
    const struct binding *left = layout_binding(layout, rank);
    const struct binding *right = layout_binding(layout, other);

    return layout->ranks[rank].gpus == layout->ranks[other].gpus &&
           layout->ranks[rank].nics == layout->ranks[other].nics &&
           hwloc_bitmap_isequal(left->cpus, right->cpus) &&
           (left->memory && right->memory ? hwloc_bitmap_isequal(left->memory, right->memory)
                                          : left->memory == right->memory);
}

unsigned layout_find_main_gpu(const struct layout *layout, unsigned rank)
{
    hwloc_const_bitmap_t own = layout->ranks[rank].gpus;
    int gpu = hwloc_bitmap_first(own);

    for (unsigned earlier = 0; earlier < rank; earlier++)
        if (layout->ranks[earlier].gpus == own && (gpu = hwloc_bitmap_next(own, gpu)) < 0)
            gpu = hwloc_bitmap_first(own);
    return (unsigned)gpu;
}

bool layout_count_used_gpus(const struct layout *layout, unsigned *count)
{
    struct node_ranks node_ranks;
    hwloc_bitmap_t used = hwloc_bitmap_alloc();
    bool counted = node_ranks_make(&node_ranks, layout) && used;

    *count = 0;
    for (unsigned node = 0; counted && node < layout->node_count; node++) {
        hwloc_bitmap_zero(used);
        for (unsigned i = node_ranks.starts[node]; counted && i < node_ranks.starts[node + 1];
             i++) {
            hwloc_const_bitmap_t own = layout->ranks[node_ranks.ranks[i]].gpus;

            counted = !own || hwloc_bitmap_or(used, used, own) == 0;
        }
        *count += (unsigned)hwloc_bitmap_weight(used);
    }
    node_ranks_clear(&node_ranks);
    hwloc_bitmap_free(used);
    return counted;
}

void layout_drop_gpus(struct layout *layout)
{
    for (unsigned rank = 0; rank < layout->rank_count; rank++)
        layout->ranks[rank].gpus = NULL;
}

unsigned *layout_count_per_node(const struct layout *layout)
{
    unsigned *counts = calloc(layout->node_count, sizeof *counts);

    for (unsigned rank = 0; counts && rank < layout->rank_count; rank++)
        counts[layout->ranks[rank].node]++;
    return counts;
}

bool node_ranks_make(struct node_ranks *node_ranks, const struct layout *layout)
{
    unsigned *starts = calloc(layout->node_count + 2, sizeof *starts);

    *node_ranks =
        (struct node_ranks){starts, calloc(layout->rank_count + 1, sizeof *node_ranks->ranks)};
    if (!starts || !node_ranks->ranks)
        return false;
    /* Counted two places ahead, each start ends up one place ahead as its node's ranks are listed.
     */
    for (unsigned rank = 0; rank < layout->rank_count; rank++)
        starts[layout->ranks[rank].node + 2]++;
    for (unsigned node = 2; node <= layout->node_count; node++)
        starts[node] += starts[node - 1];
    for (unsigned rank = 0; rank < layout->rank_count; rank++)
        node_ranks->ranks[starts[layout->ranks[rank].node + 1]++] = rank;
    return true;
}

void node_ranks_clear(struct node_ranks *node_ranks)
{
    free(node_ranks->starts);
    free(node_ranks->ranks);
    *node_ranks = (struct node_ranks){0};
}
