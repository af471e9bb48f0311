#include "comm/mpi/intercommunicator.h"

#include "comm/coll/collectives.h"

#include <stdlib.h>

/* The leaders swap, and each tells its group what it got. */
static void swap_across(struct call *call, const struct bridge *bridge, struct data own,
                        struct data remote)
{
    struct schedule *schedule;

    if (bridge->communicator) {
        schedule = schedule_create_aside(call->rank, bridge->communicator, bridge->tag);
        schedule_send(schedule, bridge->communicator->partners, bridge->remote_leader, own);
        schedule_receive(schedule, bridge->communicator->partners, bridge->remote_leader, remote);
        schedule_run(schedule);
    }
    schedule = schedule_create(call->rank, call->communicator);
    broadcast_among(schedule, call->communicator->group, bridge->leader, remote);
    schedule_run(schedule);
}

static struct communicator *connect_groups(struct call *call, const struct bridge *bridge)
{
    struct group *group = call->communicator->group;
    uint64_t own_size = (uint64_t)group->size;
    uint64_t size = 0;

    swap_across(call, bridge, data_bytes(&own_size, sizeof own_size),
                data_bytes(&size, sizeof size));

    int *own = call_allocate_integers(call, group->size);
    int *remote = call_allocate_integers(call, (int)size);
    for (int member = 0; member < group->size; member++)
        own[member] = group_world_rank(group, member);
    swap_across(call, bridge, data_bytes(own, own_size * sizeof(int)),
                data_bytes(remote, size * sizeof(int)));

    struct group *partners = group_create(call->rank, remote, (int)size);
    struct communicator *created = communicator_create(call->rank, group, partners, 0);
    struct data context = data_bytes(&created->context, sizeof created->context);
    uint64_t proposal = communicator_found_context(call->rank);
    /* The first swap gives each group the other's proposal. In the second, both send the lower. */
    swap_across(call, bridge, data_bytes(&proposal, sizeof proposal), context);
    proposal = created->context < proposal ? created->context : proposal;
    swap_across(call, bridge, data_bytes(&proposal, sizeof proposal), context);
    group_release(partners);
    free(own);
    free(remote);
    return created;
}

static bool check_bridge(struct call *call, const struct bridge *bridge)
{
    if (!call_check(call, bridge->communicator != NULL, MPI_ERR_COMM,
                    "the peer's handle names none"))
        return false;

    const struct group *partners = bridge->communicator->partners;
    return call_check_member(call, partners, bridge->remote_leader) &&
           call_check(call,
                      group_find(call->communicator->group,
                                 group_world_rank(partners, bridge->remote_leader)) == GROUP_ABSENT,
                      MPI_ERR_RANK, "the remote leader is in the local group") &&
           call_check(call, bridge->tag >= 0, MPI_ERR_TAG, "it is negative");
}

struct communicator *intercommunicator_create(struct call *call, struct bridge bridge)
{
    if (call->communicator->group->own != bridge.leader)
        bridge.communicator = NULL;
    else if (!check_bridge(call, &bridge))
        return NULL;
    return connect_groups(call, &bridge);
}
