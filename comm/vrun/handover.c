#include "comm/vrun/handover.h"

#include "comm/mpi/entry.h"
#include "comm/vrun/host.h"
#include "comm/vrun/scheduler.h"

#include <string.h>

enum {
    MOST_BYTES = 1024
};

/* A receive that has not been posted. If anything else wakes its rank, it goes the usual way. */
struct open_receive {
    struct match_key key;
    void *buffer;
    size_t room;
    struct outcome outcome;
};

/* What both calls have in common. */
struct meeting {
    struct rank *rank;
    const struct communicator *communicator;
    struct rank *other;
    size_t size;
};

/* False unless the arguments are sound, and name a plain array and a rank of this process. */
LIGHT HOT bool meet(struct meeting *meeting, const void *buffer, int count, MPI_Datatype datatype,
                    int member, MPI_Comm comm)
{
    struct rank *rank = this_process.current_rank;
    const struct communicator *communicator = rank ? handle_communicator(rank, comm) : NULL;

    if (!communicator || (unsigned)member >= (unsigned)communicator->partners->size)
        return false;

    struct rank *other = this_host.hosting.ranks[group_world_rank(communicator->partners, member)];
    const struct datatype *type = other ? handle_basic_type(rank, datatype) : NULL;
    if (!type || count < 0 || !buffer || buffer == MPI_IN_PLACE || rank->recording.timeline)
        return false;
    *meeting = (struct meeting){rank, communicator, other, (size_t)count * type->size};
    return meeting->size <= MOST_BYTES;
}

/* Only the link `self` knows that nothing which was sent before is still on its way. */
LIGHT HOT bool has_nothing_ahead(const struct peer *peer)
{
    return peer && peer->endpoint && peer->endpoint->link == this_process.links[LINK_SELF] &&
           peer->endpoint->is_clear && list_is_empty(&peer->outbox);
}

LIGHT HOT bool hand_over(const struct meeting *meeting, const void *buffer, int tag)
{
    struct rank *receiver = meeting->other;
    struct open_receive *receive = receiver->resident->open_receive;
    struct peer *peer = meeting->rank->peers[receiver->world_rank];
    struct match_key key = {meeting->communicator->context, meeting->communicator->group->own, tag};

    if (!receive || !receiver->is_parked || !has_nothing_ahead(peer) ||
        !match_key_fits(&receive->key, &key) || meeting->size > receive->room)
        return false;
    data_copy_bytes(receive->buffer, buffer, meeting->size);
    receive->outcome = (struct outcome){.source = key.source, .tag = tag, .size = meeting->size};
    receiver->resident->open_receive = NULL;
    counter_add(&peer->sent[0], meeting->size);
    counter_add(&receiver->received[LINK_SELF][PROTOCOL_EAGER], meeting->size);
    scheduler_wake(receiver);
    return true;
}

LIGHT static int send_light(const void *buffer, int count, MPI_Datatype datatype, int destination,
                            int tag, MPI_Comm comm)
{
    struct meeting meeting;

    if (tag >= 0 && meet(&meeting, buffer, count, datatype, destination, comm) &&
        hand_over(&meeting, buffer, tag))
        return MPI_SUCCESS;
    gate_become_host();
    return PMPI_Send(buffer, count, datatype, destination, tag, comm);
}

LIGHT static int receive_light(void *buffer, int count, MPI_Datatype datatype, int source, int tag,
                               MPI_Comm comm, MPI_Status *status)
{
    struct meeting meeting;

    if (tag >= MPI_ANY_TAG && status && meet(&meeting, buffer, count, datatype, source, comm) &&
        matcher_is_empty(&meeting.rank->matcher) && list_is_empty(&meeting.rank->hooks) &&
        !meeting.rank->resident->signals.pending) {
        struct resident *resident = meeting.rank->resident;
        struct open_receive receive = {
            {meeting.communicator->context, source, tag}, buffer, meeting.size, {0}};

        resident->open_receive = &receive;
        scheduler_park_light();
        if (!resident->open_receive) {
            status_fill(status, &receive.outcome);
            return MPI_SUCCESS;
        }
        resident->open_receive = NULL;
    }
    gate_become_host();
    return PMPI_Recv(buffer, count, datatype, source, tag, comm, status);
}

program_function *handover_find(const char *name)
{
    return strcmp(name, "PMPI_Send") == 0   ? gate_mark_light((program_function *)send_light)
           : strcmp(name, "PMPI_Recv") == 0 ? gate_mark_light((program_function *)receive_light)
                                            : NULL;
}
