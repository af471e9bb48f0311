#include "comm/mpi/group.h"

#include <stdlib.h>

_Static_assert(MPI_UNDEFINED == GROUP_ABSENT, "a group's answers go to the program as they are");

MPI_Group group_give_handle(struct call *call, struct group *group)
{
    if (group->size > 0)
        return call_add_handle(call, &call->rank->groups, HANDLE_GROUP, group);
    group_release(group);
    return MPI_GROUP_EMPTY;
}

static void release(void *group)
{
    group_release(group);
}

void groups_clear(struct rank *rank)
{
    table_clear(&rank->groups, release);
}

void groups_free(struct call *call, MPI_Group handle)
{
    if (handle == MPI_GROUP_EMPTY)
        return;
    group_release(handle_group(call->rank, handle));
    table_remove(&call->rank->groups, handle_index(HANDLE_GROUP, handle));
}

void groups_translate(struct call *call, const struct group *from, int n, const int *ranks1,
                      const struct group *to, int *ranks2)
{
    /* An index is worth making only for many questions. */
    int *index = n > 8 && to->members ? group_index(call->rank, to) : NULL;

    for (int i = 0; i < n; i++) {
        if (ranks1[i] == MPI_PROC_NULL)
            ranks2[i] = MPI_PROC_NULL;
        else if (!call_check_member(call, from, ranks1[i]))
            break;
        else
            ranks2[i] = index ? index[group_world_rank(from, ranks1[i])]
                              : group_find(to, group_world_rank(from, ranks1[i]));
    }
    free(index);
}

int group_compare(struct rank *rank, const struct group *first, const struct group *second)
{
    if (first->size != second->size)
        return MPI_UNEQUAL;

    int *index = group_index(rank, second);
    int result = MPI_IDENT;
    for (int member = 0; member < first->size && result != MPI_UNEQUAL; member++) {
        int place = index[group_world_rank(first, member)];

        if (place != member)
            result = place == GROUP_ABSENT ? MPI_UNEQUAL : MPI_SIMILAR;
    }
    free(index);
    return result;
}

struct group *groups_filter(struct call *call, const struct group *group, const struct group *other,
                            bool are_in)
{
    int *index = group_index(call->rank, other);
    int *world_ranks = call_allocate_integers(call, group->size);
    int count = 0;

    for (int member = 0; member < group->size; member++)
        if ((index[group_world_rank(group, member)] != GROUP_ABSENT) == are_in)
            world_ranks[count++] = group_world_rank(group, member);

    struct group *filtered = group_create(call->rank, world_ranks, count);
    filtered->session = group->session;
    free(world_ranks);
    free(index);
    return filtered;
}

struct group *groups_unite(struct call *call, const struct group *first, const struct group *second)
{
    struct group *rest = groups_filter(call, second, first, false);
    struct group *united = group_join(call->rank, first, rest);

    group_release(rest);
    return united;
}

/* Members that the program names, each at most once. */
struct selection {
    struct group *group;
    int *is_named;
    int *world_ranks;
    int count;
};

static bool select_member(struct call *call, struct selection *selection, int member)
{
    if (!call_check_member(call, selection->group, member) ||
        !call_check(call, !selection->is_named[member], MPI_ERR_RANK, "it is named twice"))
        return false;
    selection->is_named[member] = true;
    selection->world_ranks[selection->count++] = group_world_rank(selection->group, member);
    return true;
}

static bool select_range(struct call *call, struct selection *selection, const int range[3])
{
    long long last = range[1];
    int stride = range[2];
    bool is_valid = call_check(call, stride != 0 && (last - range[0]) * stride >= 0, MPI_ERR_ARG,
                               "a range's stride does not lead to its end");

    for (long long member = range[0]; is_valid && (stride > 0 ? member <= last : member >= last);
         member += stride)
        is_valid = select_member(call, selection, (int)member);
    return is_valid;
}

struct group *groups_select(struct call *call, struct group *group, int count, const int *list,
                            bool has_ranges, bool includes)
{
    struct selection selection = {.group = group};
    struct group *selected = NULL;
    int size = group->size;

    selection.is_named = memset(call_allocate_integers(call, size), 0, (size_t)size * sizeof(int));
    selection.world_ranks = call_allocate_integers(call, size);
    for (int i = 0; i < count; i++)
        if (has_ranges ? !select_range(call, &selection, &list[3 * i])
                       : !select_member(call, &selection, list[i]))
            break;
    if (!call->result) {
        struct group *named = group_create(call->rank, selection.world_ranks, selection.count);

        named->session = group->session;
        selected = includes ? group_hold(named) : groups_filter(call, group, named, false);
        group_release(named);
    }
    free(selection.is_named);
    free(selection.world_ranks);
    return selected;
}
