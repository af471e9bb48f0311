#include "spank/decide/distribution.h"

#include <stdio.h>

/* The next node that has ranks, going round. */
static unsigned next_used(const struct layout *layout, const unsigned *counts, unsigned node)
{
    do
        node = (node + 1) % layout->node_count;
    while (counts[node] == 0);
    return node;
}

/* Whether the used nodes take `size` ranks in turn, from the first. */
static bool is_dealt_in_turn(const struct layout *layout, const unsigned *counts, unsigned size)
{
    unsigned node = layout->node_count - 1;

    for (unsigned rank = 0; rank < layout->rank_count; rank++) {
        if (rank % size == 0)
            node = next_used(layout, counts, node);
        if (layout->ranks[rank].node != node)
            return false;
    }
    return true;
}

/* Block gives the nodes the counts of cyclic, and then numbers node by node. */
static bool is_in_even_blocks(const struct layout *layout, const unsigned *counts)
{
    unsigned first = counts[layout->ranks[0].node];

    for (unsigned rank = 1; rank < layout->rank_count; rank++) {
        unsigned node = layout->ranks[rank].node;
        unsigned before = layout->ranks[rank - 1].node;

        if (node < before || counts[node] > counts[before] || counts[node] + 1 < first)
            return false;
    }
    return true;
}

/* Slurm passes over a node that it holds to be full. That cannot happen while every node has room
 * by the strictest count. */
static bool all_have_room(const struct layout *layout, const unsigned *counts, unsigned rank_size)
{
    for (unsigned node = 0; node < layout->node_count; node++) {
        const struct machine *machine = &layout->machines[node];
        unsigned cores =
            topology_count_objects(machine->topology, LEVEL_CORE, machine->allowed_cpus);

        if (!rank_size || counts[node] > cores / rank_size)
            return false;
    }
    return true;
}

/* Nodes that are alike are full at the same moment, and block and cyclic then go on as before. */
static bool all_are_alike(const struct layout *layout, const unsigned *counts)
{
    const struct machine *first = &layout->machines[layout->ranks[0].node];

    for (unsigned node = 0; node < layout->node_count; node++) {
        const struct machine *machine = &layout->machines[node];

        if (counts[node] > 0 &&
            (machine->topology != first->topology || machine->most_ranks != first->most_ranks ||
             hwloc_bitmap_weight(machine->allowed_cpus) !=
                 hwloc_bitmap_weight(first->allowed_cpus)))
            return false;
    }
    return true;
}

struct distribution distribution_choose(const struct layout *layout, const unsigned *counts,
                                        unsigned rank_size, bool may_use_block)
{
    struct distribution plane = {0};
    bool have_room = all_have_room(layout, counts, rank_size);
    unsigned first_run = 1;

    while (first_run < layout->rank_count && layout->ranks[first_run].node == layout->ranks[0].node)
        first_run++;
    if (have_room || all_are_alike(layout, counts)) {
        if (may_use_block && is_in_even_blocks(layout, counts))
            return (struct distribution){.text = "block,NoPack"};
        if (is_dealt_in_turn(layout, counts, 1))
            return (struct distribution){.text = "cyclic"};
    }
    if (have_room && is_dealt_in_turn(layout, counts, first_run)) {
        snprintf(plane.text, sizeof plane.text, "plane=%u", first_run);
        return plane;
    }
    return (struct distribution){.text = "arbitrary", .is_arbitrary = true};
}
