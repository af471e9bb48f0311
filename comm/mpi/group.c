/* Groups. */
#include "comm/mpi/objects.h"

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

int PMPI_Group_size(MPI_Group group, int *size)
{
    struct call call = CALL_BEGIN();
    struct group *found;

    return call_find_group(&call, group, &found) ? call_answer(&call, size, found->size)
                                                 : call.result;
}
PUBLIC_NAME(MPI_Group_size);

int PMPI_Group_rank(MPI_Group group, int *rank)
{
    struct call call = CALL_BEGIN();
    struct group *found;

    return call_find_group(&call, group, &found) ? call_answer(&call, rank, found->own)
                                                 : call.result;
}
PUBLIC_NAME(MPI_Group_rank);

int PMPI_Group_free(MPI_Group *group)
{
    struct call call = CALL_BEGIN();
    struct group *found;

    if (!call_check_pointer(&call, group) || !call_find_group(&call, *group, &found))
        return call.result;
    if (*group != MPI_GROUP_EMPTY) {
        table_remove(&call.rank->groups, handle_index(HANDLE_GROUP, *group));
        group_release(found);
    }
    *group = MPI_GROUP_NULL;
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Group_free);

int PMPI_Group_translate_ranks(MPI_Group group1, int n, const int ranks1[], MPI_Group group2,
                               int ranks2[])
{
    struct call call = CALL_BEGIN();
    struct group *from;
    struct group *to;

    if (!call_find_group(&call, group1, &from) || !call_find_group(&call, group2, &to) ||
        !call_check_array(&call, ranks1, n) || !call_check_array(&call, ranks2, n))
        return call.result;

    /* An index is worth making only for many questions. */
    int *index = n > 8 && to->members ? group_index(call.rank, to) : NULL;
    for (int i = 0; i < n; i++) {
        if (ranks1[i] == MPI_PROC_NULL)
            ranks2[i] = MPI_PROC_NULL;
        else if (!call_check_member(&call, from, ranks1[i]))
            break;
        else
            ranks2[i] = index ? index[group_world_rank(from, ranks1[i])]
                              : group_find(to, group_world_rank(from, ranks1[i]));
    }
    free(index);
    return call.result;
}
PUBLIC_NAME(MPI_Group_translate_ranks);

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

int PMPI_Group_compare(MPI_Group group1, MPI_Group group2, int *result)
{
    struct call call = CALL_BEGIN();
    struct group *first;
    struct group *second;

    return call_find_group(&call, group1, &first) && call_find_group(&call, group2, &second)
               ? call_answer(&call, result, group_compare(call.rank, first, second))
               : call.result;
}
PUBLIC_NAME(MPI_Group_compare);

/* The members of `group` that are in `other`, or those that are not. */
static struct group *filter(struct call *call, const struct group *group, const struct group *other,
                            bool are_in)
{
    int *index = group_index(call->rank, other);
    int *world_ranks = call_allocate_integers(call, group->size);
    int count = 0;

    for (int member = 0; member < group->size; member++)
        if ((index[group_world_rank(group, member)] != GROUP_ABSENT) == are_in)
            world_ranks[count++] = group_world_rank(group, member);

    struct group *filtered = group_create(call->rank, world_ranks, count);
    free(world_ranks);
    free(index);
    return filtered;
}

enum combination {
    UNION,
    INTERSECTION,
    DIFFERENCE
};

static int combine(struct call call, enum combination combination, MPI_Group group1,
                   MPI_Group group2, MPI_Group *handle)
{
    struct group *first;
    struct group *second;

    if (!call_find_group(&call, group1, &first) || !call_find_group(&call, group2, &second) ||
        !call_check_pointer(&call, handle))
        return call.result;
    if (combination == UNION) {
        struct group *rest = filter(&call, second, first, false);

        *handle = group_give_handle(&call, group_join(call.rank, first, rest));
        group_release(rest);
    } else {
        *handle =
            group_give_handle(&call, filter(&call, first, second, combination == INTERSECTION));
    }
    return MPI_SUCCESS;
}

int PMPI_Group_union(MPI_Group group1, MPI_Group group2, MPI_Group *newgroup)
{
    return combine(CALL_BEGIN(), UNION, group1, group2, newgroup);
}
PUBLIC_NAME(MPI_Group_union);

int PMPI_Group_intersection(MPI_Group group1, MPI_Group group2, MPI_Group *newgroup)
{
    return combine(CALL_BEGIN(), INTERSECTION, group1, group2, newgroup);
}
PUBLIC_NAME(MPI_Group_intersection);

int PMPI_Group_difference(MPI_Group group1, MPI_Group group2, MPI_Group *newgroup)
{
    return combine(CALL_BEGIN(), DIFFERENCE, group1, group2, newgroup);
}
PUBLIC_NAME(MPI_Group_difference);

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

/* The list has ranges of three integers, or single members. */
static int select_from(struct call call, MPI_Group group, int count, const int *list,
                       bool has_ranges, bool includes, MPI_Group *handle)
{
    struct selection selection = {0};

    if (!call_find_group(&call, group, &selection.group) || !call_check_array(&call, list, count) ||
        !call_check_pointer(&call, handle))
        return call.result;

    int size = selection.group->size;
    selection.is_named = memset(call_allocate_integers(&call, size), 0, (size_t)size * sizeof(int));
    selection.world_ranks = call_allocate_integers(&call, size);
    for (int i = 0; i < count; i++)
        if (has_ranges ? !select_range(&call, &selection, &list[3 * i])
                       : !select_member(&call, &selection, list[i]))
            break;
    if (!call.result) {
        struct group *named = group_create(call.rank, selection.world_ranks, selection.count);

        *handle = group_give_handle(&call, includes ? group_hold(named)
                                                    : filter(&call, selection.group, named, false));
        group_release(named);
    }
    free(selection.is_named);
    free(selection.world_ranks);
    return call.result;
}

int PMPI_Group_incl(MPI_Group group, int n, const int ranks[], MPI_Group *newgroup)
{
    return select_from(CALL_BEGIN(), group, n, ranks, false, true, newgroup);
}
PUBLIC_NAME(MPI_Group_incl);

int PMPI_Group_excl(MPI_Group group, int n, const int ranks[], MPI_Group *newgroup)
{
    return select_from(CALL_BEGIN(), group, n, ranks, false, false, newgroup);
}
PUBLIC_NAME(MPI_Group_excl);

int PMPI_Group_range_incl(MPI_Group group, int n, int ranges[][3], MPI_Group *newgroup)
{
    return select_from(CALL_BEGIN(), group, n, (const int *)ranges, true, true, newgroup);
}
PUBLIC_NAME(MPI_Group_range_incl);

int PMPI_Group_range_excl(MPI_Group group, int n, int ranges[][3], MPI_Group *newgroup)
{
    return select_from(CALL_BEGIN(), group, n, (const int *)ranges, true, false, newgroup);
}
PUBLIC_NAME(MPI_Group_range_excl);
