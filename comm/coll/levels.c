#include "comm/coll/levels.h"

#include "comm/core/foreign.h"

#include <stdlib.h>
#include <string.h>

static unsigned node_of(struct rank *rank, const struct group *group, int member)
{
    return process_node_of_rank(rank->process, group_world_rank(group, member));
}

static void survey(struct rank *rank, struct group *group)
{
    struct process *process = rank->process;
    bool *is_led = process_allocate(process, process->host.process_count);
    int *leaders = process_allocate(process, (size_t)group->size * sizeof(int));
    int *neighbours = process_allocate(process, (size_t)group->size * sizeof(int));
    int leader_count = 0;
    int neighbour_count = 0;

    memset(is_led, false, process->host.process_count);
    group->has_nodes_in_order = true;
    for (int member = 0; member < group->size; member++) {
        unsigned node = node_of(rank, group, member);

        if (!is_led[node])
            leaders[leader_count++] = group_world_rank(group, member);
        else if (node != node_of(rank, group, member - 1))
            group->has_nodes_in_order = false;
        is_led[node] = true;
        if (node == node_of(rank, group, group->own))
            neighbours[neighbour_count++] = group_world_rank(group, member);
    }
    if (leader_count > 1 && leader_count < group->size) {
        group->node = group_create(rank, neighbours, neighbour_count);
        group->leaders = group_create(rank, leaders, leader_count);
    }
    free(is_led);
    free(leaders);
    free(neighbours);
}

static struct group *replace_member(struct rank *rank, const struct group *group, int replaced,
                                    int world_rank)
{
    int *world_ranks = process_allocate(rank->process, (size_t)group->size * sizeof(int));

    for (int member = 0; member < group->size; member++)
        world_ranks[member] = member == replaced ? world_rank : group_world_rank(group, member);

    struct group *changed = group_create(rank, world_ranks, group->size);
    free(world_ranks);
    return changed;
}

bool levels_find(struct rank *rank, struct group *group, int root, bool keeps_order,
                 struct levels *levels)
{
    /* Where ranks move, the order of a reduction must not depend on where they are. */
    if (rank->process->has_one_node || rank->process->hosting || group->size <= 2)
        return false;
    /* Jobs know nothing of each other's nodes. */
    if (!group->is_surveyed && !foreign_is_among(rank, group))
        survey(rank, group);
    group->is_surveyed = true;
    if (!group->leaders || (keeps_order && !group->has_nodes_in_order))
        return false;

    int root_in_world = group_world_rank(group, root);
    unsigned root_node = node_of(rank, group, root);
    *levels = (struct levels){.node = group->node};
    while (node_of(rank, group->node, 0) == root_node &&
           group_world_rank(group->node, levels->leader) != root_in_world)
        levels->leader++;
    if (group->node->own != levels->leader)
        return true;
    while (node_of(rank, group->leaders, levels->root) != root_node)
        levels->root++;
    levels->leaders = group_world_rank(group->leaders, levels->root) == root_in_world
                          ? group_hold(group->leaders)
                          : replace_member(rank, group->leaders, levels->root, root_in_world);
    return true;
}
