#include "comm/core/group.h"

#include <stdlib.h>
#include <string.h>

int group_find(const struct group *group, int world_rank)
{
    int member = group->members ? 0 : (world_rank - group->first) / group->stride;

    while (group->members && member < group->size && group->members[member] != world_rank)
        member++;
    return member >= 0 && member < group->size && group_world_rank(group, member) == world_rank
               ? member
               : GROUP_ABSENT;
}

struct group *group_create_range(struct rank *rank, int first, int stride, int size)
{
    struct group *group = process_allocate(rank->process, sizeof *group);

    *group = (struct group){.references = 1, .size = size, .first = first, .stride = stride};
    group->own = group_find(group, rank->world_rank);
    return group;
}

struct group *group_create(struct rank *rank, const int *world_ranks, int size)
{
    int stride = size > 1 ? world_ranks[1] - world_ranks[0] : 1;
    bool is_even = true;

    for (int member = 2; member < size && is_even; member++)
        is_even = world_ranks[member] - world_ranks[member - 1] == stride;
    if (is_even)
        return group_create_range(rank, size > 0 ? world_ranks[0] : 0, stride, size);

    struct group *group = group_create_range(rank, 0, 1, 0);
    group->size = size;
    group->members = process_allocate(rank->process, (size_t)size * sizeof(int));
    memcpy(group->members, world_ranks, (size_t)size * sizeof(int));
    group->own = group_find(group, rank->world_rank);
    return group;
}

struct group *group_join(struct rank *rank, const struct group *first, const struct group *second)
{
    int size = first->size + second->size;
    int *world_ranks = process_allocate(rank->process, (size_t)size * sizeof(int));

    for (int member = 0; member < size; member++)
        world_ranks[member] = member < first->size ? group_world_rank(first, member)
                                                   : group_world_rank(second, member - first->size);

    struct group *joined = group_create(rank, world_ranks, size);
    joined->session = first->session ? first->session : second->session;
    free(world_ranks);
    return joined;
}

int *group_index(struct rank *rank, const struct group *group)
{
    int *index = process_allocate(rank->process, (size_t)rank->peer_count * sizeof(int));

    for (int other = 0; other < rank->peer_count; other++)
        index[other] = GROUP_ABSENT;
    for (int member = 0; member < group->size; member++)
        index[group_world_rank(group, member)] = member;
    return index;
}

/* NOLINTNEXTLINE(misc-no-recursion): a group's parts have none of their own */
void group_release(struct group *group)
{
    if (!group || --group->references > 0)
        return;
    group_release(group->node);
    group_release(group->leaders);
    free(group->members);
    free(group);
}
