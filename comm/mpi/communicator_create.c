/* The constructors of communicators. The first member founds the new context, and tells the others.
 * Communicators without a common member may share one. */
#include "comm/coll/collectives.h"
#include "comm/mpi/objects.h"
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

int PMPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm)
{
    struct call call = CALL_BEGIN();

    return call_find_communicator(&call, comm) && call_check_info(&call, info)
               ? PMPI_Comm_dup(comm, newcomm)
               : call.result;
}
PUBLIC_NAME(MPI_Comm_dup_with_info);

int PMPI_Comm_dup(MPI_Comm comm, MPI_Comm *newcomm)
{
    struct call call = CALL_BEGIN();

    if (!call_find_communicator(&call, comm) || !call_check_pointer(&call, newcomm))
        return call.result;

    struct communicator *clone = communicator_clone(&call);
    *newcomm = communicator_give_handle(&call, clone);
    if (!inherit(&call, clone))
        PMPI_Comm_free(newcomm);
    return call.result;
}
PUBLIC_NAME(MPI_Comm_dup);

int PMPI_Comm_idup(MPI_Comm comm, MPI_Comm *newcomm, MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    if (!call_find_communicator(&call, comm) || !call_check_pointer(&call, newcomm))
        return call.result;

    struct schedule *schedule = schedule_create(call.rank, call.communicator);
    struct communicator *clone = start_cloning(schedule);
    *newcomm = communicator_give_handle(&call, clone);
    if (inherit(&call, clone))
        return call_hand_over(&call, schedule, request);
    schedule_run(schedule);
    PMPI_Comm_free(newcomm);
    return call.result;
}
PUBLIC_NAME(MPI_Comm_idup);

struct vote {
    int colour;
    int key;
    uint64_t context;
};

/* Everyone's, in the order of `everyone`. The caller frees them. */
static struct vote *gather_votes(struct call *call, int colour, int key)
{
    const struct group *everyone = call->communicator->everyone;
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

int PMPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *newcomm)
{
    struct call call = CALL_BEGIN();

    if (call_find_communicator(&call, comm) && call_check_pointer(&call, newcomm) &&
        call_check(&call, color >= 0 || color == MPI_UNDEFINED, MPI_ERR_ARG,
                   "the colour is negative"))
        *newcomm = communicator_give_handle(&call, communicator_split(&call, color, key));
    return call.result;
}
PUBLIC_NAME(MPI_Comm_split);

int PMPI_Comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm *newcomm)
{
    struct call call = CALL_BEGIN();

    if (!call_find_communicator(&call, comm) || !call_check_info(&call, info) ||
        !call_check_pointer(&call, newcomm) ||
        !call_check(&call, split_type == MPI_COMM_TYPE_SHARED || split_type == MPI_UNDEFINED,
                    MPI_ERR_ARG, "the type is not MPI_COMM_TYPE_SHARED"))
        return call.result;

    int colour = split_type == MPI_UNDEFINED
                     ? MPI_UNDEFINED
                     : (int)process_node_of_rank(call.rank->process, call.rank->world_rank);
    *newcomm = communicator_give_handle(&call, communicator_split(&call, colour, key));
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Comm_split_type);

static bool find_subgroup(struct call *call, MPI_Group handle, struct group **group)
{
    if (!call_find_group(call, handle, group))
        return false;

    int *index = group_index(call->rank, call->communicator->group);
    bool is_within = true;
    for (int member = 0; member < (*group)->size; member++)
        is_within &= index[group_world_rank(*group, member)] != GROUP_ABSENT;
    free(index);
    return call_check(call, is_within, MPI_ERR_GROUP, "it has ranks that the communicator has not");
}

/* In an intracommunicator, members may name different groups that do not overlap. */
int PMPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm *newcomm)
{
    struct call call = CALL_BEGIN();
    struct group *found;

    if (!call_find_communicator(&call, comm) || !find_subgroup(&call, group, &found) ||
        !call_check_pointer(&call, newcomm))
        return call.result;

    int colour = found->own == GROUP_ABSENT                 ? MPI_UNDEFINED
                 : communicator_is_inter(call.communicator) ? 0
                                                            : group_world_rank(found, 0);
    *newcomm = communicator_give_handle(&call, communicator_split(&call, colour, found->own));
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Comm_create);

int PMPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *newcomm)
{
    struct call call = CALL_BEGIN();
    struct group *found;

    if (!call_find_intracommunicator(&call, comm) || !find_subgroup(&call, group, &found) ||
        !call_check(&call, tag >= 0, MPI_ERR_TAG, "it is negative") ||
        !call_check_pointer(&call, newcomm))
        return call.result;
    if (found->own == GROUP_ABSENT)
        return call_answer(&call, newcomm, MPI_COMM_NULL);

    struct schedule *schedule = schedule_create_aside(call.rank, call.communicator, tag);
    *newcomm = communicator_give_handle(&call, start_founding(schedule, found, found, found));
    schedule_run(schedule);
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Comm_create_group);

int PMPI_Intercomm_merge(MPI_Comm intercomm, int high, MPI_Comm *newintracomm)
{
    struct call call = CALL_BEGIN();

    if (!call_find_intercommunicator(&call, intercomm) || !call_check_pointer(&call, newintracomm))
        return call.result;

    const struct communicator *old = call.communicator;
    struct vote *votes = gather_votes(&call, 0, high != 0);
    int own = votes_of(&call, votes, old->group)->key;
    int remote = votes_of(&call, votes, old->partners)->key;
    struct group *merged = own == remote  ? group_hold(old->everyone)
                           : own < remote ? group_join(call.rank, old->group, old->partners)
                                          : group_join(call.rank, old->partners, old->group);
    *newintracomm = communicator_give_handle(
        &call, communicator_create(call.rank, merged, merged, votes[0].context));
    group_release(merged);
    free(votes);
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Intercomm_merge);

struct communicator *communicator_take_first(struct call *call, int size)
{
    const struct group *group = call->communicator->group;

    return size == group->size ? communicator_clone(call)
                               : communicator_split(call, group->own < size ? 0 : MPI_UNDEFINED, 0);
}
