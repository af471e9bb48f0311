/* A node, CPUs, memory and devices for every rank. engine.h and by_hand.h make layouts. */
#ifndef AFFINITY_LAYOUT_LAYOUT_H
#define AFFINITY_LAYOUT_LAYOUT_H

#include "affinity/machine/machine.h"
#include "affinity/request/request.h"

/* Shared by all ranks that have the same CPUs on nodes that are alike. */
struct binding {
    hwloc_bitmap_t cpus;   /* OS numbers */
    hwloc_bitmap_t memory; /* OS numbers of NUMA nodes; NULL without a memory policy */
};

struct rank {
    unsigned node;    /* an index into the machines */
    unsigned binding; /* an index into the bindings */
    unsigned anchor;  /* orders the ranks of one node as their hardware is ordered */
    unsigned role;    /* a number for request_role() */

    /* Each is one of the layout's sets of devices, or NULL for none. */
    hwloc_const_bitmap_t gpus; /* their numbers among the machine's */
    hwloc_const_bitmap_t nics; /* indexes into the topology's devices */
};

struct layout {
    const struct machine *machines;
    unsigned node_count;
    struct rank *ranks;
    unsigned rank_count;
    struct binding *bindings;
    unsigned binding_count;
    hwloc_bitmap_t *device_sets; /* all different */
    unsigned device_set_count;
    unsigned last_device_set; /* that was looked for */
    /* For a level of the map that numbers nothing, the named level that it coincides with on every
     * node. For all other levels, the level itself. */
    enum level coincides_with[LEVEL_COUNT];
};

void layout_destroy(struct layout *layout);

static inline const struct binding *layout_binding(const struct layout *layout, unsigned rank)
{
    return &layout->bindings[layout->ranks[rank].binding];
}

static inline const struct machine *layout_machine(const struct layout *layout, unsigned rank)
{
    return &layout->machines[layout->ranks[rank].node];
}

/* Sets `*kept` to the layout's own copy of a set of devices. False without memory. */
bool layout_keep_devices(struct layout *layout, hwloc_const_bitmap_t devices,
                         hwloc_const_bitmap_t *kept);

/* Whether a rank's `gpus` or `nics` hold this one. */
static inline bool devices_hold(hwloc_const_bitmap_t devices, size_t number)
{
    return devices && hwloc_bitmap_isset(devices, (unsigned)number);
}

/* Whether two ranks, of any nodes, have the same CPUs, memory and devices. */
bool layout_is_same_place(const struct layout *layout, unsigned rank, unsigned other);

/* The one of its GPUs on which a rank of one node's layout does its main work. Ranks that have the
 * same ones take them in turn. */
unsigned layout_find_main_gpu(const struct layout *layout, unsigned rank);

/* How many of the machines' GPUs some rank has. False without memory. */
bool layout_count_used_gpus(const struct layout *layout, unsigned *count);

/* For where the launcher chooses the GPUs itself. */
void layout_drop_gpus(struct layout *layout);

/* How many ranks each node has. The caller frees the array; NULL without memory. */
unsigned *layout_count_per_node(const struct layout *layout);

/* Each node's ranks, ascending: those from `ranks[starts[node]]` to before `ranks[starts[node +
 * 1]]`. */
struct node_ranks {
    unsigned *starts;
    unsigned *ranks;
};

/* False without memory. Clear the node_ranks either way. */
bool node_ranks_make(struct node_ranks *node_ranks, const struct layout *layout);
void node_ranks_clear(struct node_ranks *node_ranks);

static inline unsigned node_ranks_count(const struct node_ranks *node_ranks, unsigned node)
{
    return node_ranks->starts[node + 1] - node_ranks->starts[node];
}

/* For the ways of placing. Making room drops the ranks so far. An added rank has a binding of its
 * own, whose empty set of CPUs is returned. These three fail only for memory. */
struct layout *layout_create_empty(const struct machine *machines, unsigned node_count);
bool layout_make_room(struct layout *layout, unsigned rank_count);
hwloc_bitmap_t layout_add_rank(struct layout *layout, unsigned node);

#endif
