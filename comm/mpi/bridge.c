#include "comm/mpi/bridge.h"

#include "comm/coll/collectives.h"
#include "comm/mpi/channel.h"

#include <errno.h>

static void swap_as_leader(struct rank *rank, const struct bridge *bridge, struct data own,
                           struct data remote)
{
    if (bridge->communicator) {
        struct schedule *schedule = schedule_create_aside(rank, bridge->communicator, bridge->tag);

        schedule_send(schedule, bridge->communicator->partners, bridge->remote_leader, own);
        schedule_receive(schedule, bridge->communicator->partners, bridge->remote_leader, remote);
        schedule_run(schedule);
    } else if (!channel_swap(rank, bridge->channel, own.contiguous, own.size, remote.contiguous,
                             remote.size, NO_DEADLINE)) {
        process_abort(rank->process, 1, "another job is lost while it connects: %s",
                      strerror(errno));
    }
}

void bridge_swap(struct rank *rank, const struct bridge *bridge, struct data own,
                 struct data remote)
{
    if (bridge->local->group->own == bridge->leader)
        swap_as_leader(rank, bridge, own, remote);

    struct schedule *schedule = schedule_create(rank, bridge->local);
    broadcast_among(schedule, bridge->local->group, bridge->leader, remote);
    schedule_run(schedule);
}

uint64_t bridge_swap_number(struct rank *rank, const struct bridge *bridge, uint64_t own)
{
    uint64_t remote = 0;

    bridge_swap(rank, bridge, data_bytes(&own, sizeof own), data_bytes(&remote, sizeof remote));
    return remote;
}
