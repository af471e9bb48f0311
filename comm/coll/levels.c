#include "comm/coll/levels.h"

#include "comm/core/foreign.h"

#include <stdlib.h>

static unsigned node_of(struct rank *rank, const struct group *group, int member)
{
    return process_node_of_rank(rank->process, group_world_rank(group, member));
}

/* A number for each process, zeroed. Only the pages that are used take memory. */
static int *allocate_by_node(struct process *process)
{
    int *numbers = calloc(process->host.process_count, sizeof *numbers);

    if (!numbers)
        process_abort(process, 1, "out of memory in a collective");
    return numbers;
}

static void survey_nodes(struct rank *rank, struct group *group)
{
    struct process *process = rank->process;
    int *counts = allocate_by_node(process);
    int *leaders = process_allocate(process, (size_t)group->size * sizeof(int));
    int *neighbours = process_allocate(process, (size_t)group->size * sizeof(int));
    int leader_count = 0;
    int neighbour_count = 0;

    group->has_nodes_in_order = true;
    group->most_on_a_node = 0;
    for (int member = 0; member < group->size; member++) {
        unsigned node = node_of(rank, group, member);

        if (counts[node]++ == 0)
            leaders[leader_count++] = group_world_rank(group, member);
        else if (node != node_of(rank, group, member - 1))
            group->has_nodes_in_order = false;
        if (counts[node] > group->most_on_a_node)
            group->most_on_a_node = counts[node];
        if (node == node_of(rank, group, group->own))
            neighbours[neighbour_count++] = group_world_rank(group, member);
    }
    group->is_near = leader_count == 1;
    if (leader_count > 1 && leader_count < group->size) {
        group->node = group_create(rank, neighbours, neighbour_count);
        group->leaders = group_create(rank, leaders, leader_count);
    }
    free(counts);
    free(leaders);
    free(neighbours);
}

/* Jobs know nothing of each other's nodes. */
static void survey(struct rank *rank, struct group *group)
{
    if (group->survey == 1 + rank->process->placement)
        return;
    group->survey = 1 + rank->process->placement;
    group_release(group->node);
    group_release(group->leaders);
    group->node = group->leaders = NULL;
    group->is_near = !foreign_is_among(rank, group);
    if (group->is_near && !rank->process->has_one_node)
        survey_nodes(rank, group);
}

bool levels_is_near(struct rank *rank, struct group *group)
{
    survey(rank, group);
    return group->is_near;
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

bool levels_find_across(struct rank *rank, struct group *group, int root, bool keeps_order,
                        struct levels *levels)
{
    survey(rank, group);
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

struct roll levels_call_roll(struct schedule *schedule, const struct group *group)
{
    struct rank *rank = schedule->rank;
    int node_count = group->leaders->size;
    int *next = allocate_by_node(rank->process);
    struct roll roll = {
        .members = schedule_bytes(schedule, (size_t)group->size * sizeof(int)).buffer,
        .starts = schedule_bytes(schedule, (size_t)(node_count + 1) * sizeof(int)).buffer,
    };

    for (int member = 0; member < group->size; member++)
        next[node_of(rank, group, member)]++;
    roll.starts[0] = 0;
    for (int leader = 0; leader < node_count; leader++) {
        unsigned node = node_of(rank, group->leaders, leader);

        roll.starts[leader + 1] = roll.starts[leader] + next[node];
        next[node] = roll.starts[leader];
        if (node == node_of(rank, group, group->own))
            roll.own_node = leader;
    }
    for (int member = 0; member < group->size; member++)
        roll.members[next[node_of(rank, group, member)]++] = member;
    free(next);
    return roll;
}
