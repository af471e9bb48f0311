#include "comm/mpi/communicator_create.h"

#include "comm/coll/collectives.h"
#include "comm/mpi/communicator.h"
#include "comm/mpi/topology.h"

#include <stdlib.h>

/* The context is known once the schedule is complete. */
static struct communicator *start_founding(struct schedule *schedule, struct group *among,
                                           struct group *group, struct group *partners)
{
    struct communicator *created = communicator_create(schedule->rank, group, partners,
                                                       communicator_found_context(schedule->rank));

    broadcast_among(schedule, among, 0, data_bytes(&created->context, sizeof created->context));
    return created;
}

static struct communicator *start_cloning(struct schedule *schedule)
{
    const struct communicator *old = schedule->communicator;

    return start_founding(schedule, old->everyone, old->group, old->partners);
}

struct communicator *communicator_clone(struct call *call)
{
    struct schedule *schedule = schedule_create(call->rank, call->communicator);
    struct communicator *clone = start_cloning(schedule);

    schedule_run(schedule);
    return clone;
}

/* False if the program refuses to copy an attribute. */
static bool inherit(struct call *call, struct communicator *clone)
{
    const struct communicator *old = call->communicator;

    clone->topology = old->topology ? topology_copy(call->rank, old->topology) : NULL;
    return attributes_copy(call, old->attributes, old->handle, &clone->attributes);
}

void communicator_duplicate(struct call *call, const struct info *hints, MPI_Comm *handle,
                            MPI_Request *request)
{
    struct schedule *schedule = schedule_create(call->rank, call->communicator);
    struct communicator *clone = start_cloning(schedule);

    if (!request)
        schedule_run(schedule);
    *handle = communicator_give_handle(call, clone);
    communicator_take_hints(clone, hints);

    bool has_inherited = inherit(call, clone);
    if (request && has_inherited)
        call_hand_over(call, schedule, request);
    else if (request)
        schedule_run(schedule);
    if (!has_inherited) {
        communicator_free(call, clone);
        *handle = MPI_COMM_NULL;
    }
}

struct vote {
    int colour;
    int key;
    uint64_t context;
};

/* Everyone's, in the order of `everyone`. The caller frees them. */
static struct vote *gather_votes(struct call *call, int colour, int key)
{
    struct group *everyone = call->communicator->everyone;
    struct vote own = {colour, key, communicator_found_context(call->rank)};
    struct vote *votes = process_allocate(call->rank->process, (size_t)everyone->size * sizeof own);
    struct blocks all = blocks_regular(data_bytes(votes, sizeof own));
    struct schedule *schedule = schedule_create(call->rank, call->communicator);

    allgather_among(schedule, everyone, data_bytes(&own, sizeof own), &all);
    schedule_run(schedule);
    return votes;
}

/* Those of one of the communicator's groups. */
static struct vote *votes_of(const struct call *call, struct vote *votes, const struct group *group)
{
    const struct group *everyone = call->communicator->everyone;

    return group_world_rank(group, 0) == group_world_rank(everyone, 0)
               ? votes
               : votes + everyone->size - group->size;
}

static int compare_voters(const void *left, const void *right, void *context)
{
    const struct vote *votes = context;
    int first = *(const int *)left;
    int second = *(const int *)right;

    return votes[first].key != votes[second].key ? (votes[first].key < votes[second].key ? -1 : 1)
                                                 : first - second;
}

static struct group *elect(struct call *call, struct vote *votes, const struct group *group,
                           int colour)
{
    int *members = call_allocate_integers(call, group->size);
    int count = 0;

    votes = votes_of(call, votes, group);
    for (int member = 0; member < group->size; member++)
        if (votes[member].colour == colour)
            members[count++] = member;
    qsort_r(members, (size_t)count, sizeof *members, compare_voters, votes);
    for (int i = 0; i < count; i++)
        members[i] = group_world_rank(group, members[i]);

    struct group *elected = group_create(call->rank, members, count);
    elected->session = group->session;
    free(members);
    return elected;
}

struct communicator *communicator_split(struct call *call, int colour, int key)
{
    const struct communicator *old = call->communicator;
    struct vote *votes = gather_votes(call, colour, key);
    struct group *group = elect(call, votes, old->group, colour);
    struct group *partners =
        communicator_is_inter(old) ? elect(call, votes, old->partners, colour) : group_hold(group);
    struct communicator *created =
        colour != MPI_UNDEFINED && partners->size > 0
            ? communicator_create(call->rank, group, partners, votes[0].context)
            : NULL;

    group_release(group);
    group_release(partners);
    free(votes);
    return created;
}

bool call_check_subgroup(struct call *call, const struct group *group)
{
    int *index = group_index(call->rank, call->communicator->group);
    bool is_within = true;

    for (int member = 0; member < group->size; member++)
        is_within &= index[group_world_rank(group, member)] != GROUP_ABSENT;
    free(index);
    return call_check(call, is_within, MPI_ERR_GROUP, "it has ranks that the communicator has not");
}

struct communicator *communicator_split_by_group(struct call *call, const struct group *group)
{
    int colour = group->own == GROUP_ABSENT ? MPI_UNDEFINED
                 : communicator_is_inter(call->communicator)
                     ? 0
                     : group_find(call->communicator->group, group_world_rank(group, 0));

    return communicator_split(call, colour, group->own);
}

struct communicator *communicator_found_aside(struct call *call, struct group *group, int tag)
{
    if (group->own == GROUP_ABSENT)
        return NULL;

    struct schedule *schedule = schedule_create_aside(call->rank, call->communicator, tag);
    struct communicator *created = start_founding(schedule, group, group, group);
    schedule_run(schedule);
    return created;
}

struct communicator *communicator_merge(struct call *call, bool is_high)
{
    const struct communicator *old = call->communicator;
    struct vote *votes = gather_votes(call, 0, is_high);
    int own = votes_of(call, votes, old->group)->key;
    int remote = votes_of(call, votes, old->partners)->key;
    struct group *merged = own == remote  ? group_hold(old->everyone)
                           : own < remote ? group_join(call->rank, old->group, old->partners)
                                          : group_join(call->rank, old->partners, old->group);
    struct communicator *created =
        communicator_create(call->rank, merged, merged, votes[0].context);

    group_release(merged);
    free(votes);
    return created;
}

struct communicator *communicator_take_first(struct call *call, int size)
{
    const struct group *group = call->communicator->group;

    return size == group->size ? communicator_clone(call)
                               : communicator_split(call, group->own < size ? 0 : MPI_UNDEFINED, 0);
}
