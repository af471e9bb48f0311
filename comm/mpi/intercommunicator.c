#include "comm/mpi/intercommunicator.h"

#include "comm/core/foreign.h"
#include "comm/mpi/introduction.h"

#include <stdlib.h>

static bool are_apart(struct rank *rank, const struct group *first, const struct group *second)
{
    int *index = group_index(rank, first);
    bool is_shared = false;

    for (int member = 0; member < second->size; member++)
        is_shared |= index[group_world_rank(second, member)] != GROUP_ABSENT;
    free(index);
    return !is_shared;
}

/* The first swap gives each group the other's proposal. In the second, both send the lower. */
static uint64_t agree_on_context(struct rank *rank, const struct bridge *bridge)
{
    uint64_t own = communicator_found_context(rank);
    uint64_t remote = bridge_swap_number(rank, bridge, own);

    return bridge_swap_number(rank, bridge, remote < own ? remote : own);
}

/* Each member sends to the next. So every job has an endpoint to another, and notices its loss. */
static void close_ring(struct rank *rank, struct communicator *communicator)
{
    const struct group *everyone = communicator->everyone;
    struct schedule *schedule = schedule_create(rank, communicator);

    schedule_send(schedule, everyone, (everyone->own + 1) % everyone->size, (struct data){0});
    schedule_receive(schedule, everyone, (everyone->own > 0 ? everyone->own : everyone->size) - 1,
                     (struct data){0});
    schedule_run(schedule);
}

struct communicator *intercommunicator_connect(struct call *call, const struct bridge *bridge)
{
    struct rank *rank = call->rank;
    struct group *group = bridge->local->group;
    struct group *partners = introduction_swap_groups(rank, bridge);
    bool spans_jobs = foreign_is_among(rank, group) || foreign_is_among(rank, partners);
    struct communicator *created = NULL;

    if (call_check(call, are_apart(rank, group, partners), MPI_ERR_GROUP,
                   "a rank is in both groups")) {
        if (spans_jobs)
            introduction_swap_cards(rank, bridge, partners);
        created = communicator_create(rank, group, partners, agree_on_context(rank, bridge));
        if (spans_jobs)
            close_ring(rank, created);
    }
    group_release(partners);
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
                      group_find(bridge->local->group,
                                 group_world_rank(partners, bridge->remote_leader)) == GROUP_ABSENT,
                      MPI_ERR_RANK, "the remote leader is in the local group") &&
           call_check(call, bridge->tag >= 0, MPI_ERR_TAG, "it is negative");
}

struct communicator *intercommunicator_create(struct call *call, struct bridge bridge)
{
    return bridge.local->group->own != bridge.leader || check_bridge(call, &bridge)
               ? intercommunicator_connect(call, &bridge)
               : NULL;
}
