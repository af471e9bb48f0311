/* Receiving a short message from an inbox, straight into the buffer that it is for. All else that
 * comes goes through delivery.c. */
#ifndef COMM_CORE_ARRIVAL_H
#define COMM_CORE_ARRIVAL_H

#include "comm/core/request.h"
#include "comm/link/shm_packets.h"

enum {
    /* How long a blocking receive looks at the inbox alone: a few microseconds. */
    ARRIVAL_MOST_LOOKS = 128,
    ARRIVALS_BETWEEN_POLLS = 64
};

struct arrival {
    struct shm_packet packet;
    struct peer *peer;
    struct match_key key;
    size_t size;
};

/* False unless the packet is a sound eager message, from a rank that we know. Its header is copied,
 * as a peer could change it after it was checked. */
HOT bool arrival_open(struct rank *rank, const struct shm_link *shm, const struct cell *cell,
                      struct arrival *arrival)
{
    arrival->packet = shm_open_packet(shm, cell);

    const struct eager_packet *packet = (const void *)arrival->packet.bytes;
    if (arrival->packet.length < sizeof *packet)
        return false;

    unsigned source = (unsigned)packet->header.source;
    arrival->key = packet->key;
    arrival->size = arrival->packet.length - sizeof *packet;
    return packet->header.kind == PACKET_EAGER && packet->header.destination == rank->world_rank &&
           source == arrival->packet.source && source < (unsigned)rank->peer_count &&
           (arrival->key.source | arrival->key.tag) >= 0 && (arrival->peer = rank->peers[source]);
}

/* For the next. */
void receive_return_credit(struct peer *peer);

static inline void peer_owe_credit(struct peer *peer, size_t size)
{
    peer->credit_owed += size;
    if (peer->credit_owed > settings_credit_lump(&peer->rank->process->settings))
        receive_return_credit(peer);
}

/* For data that is long enough. */
HOT void arrival_accept(struct rank *rank, struct shm_link *shm, const struct arrival *arrival,
                        const struct data *data)
{
    data_write(data, 0, arrival->size, arrival->packet.bytes + sizeof(struct eager_packet));
    shm_consume(shm, &arrival->packet);
    counter_add(&rank->received[LINK_SHM][PROTOCOL_EAGER], arrival->size);
    peer_owe_credit(arrival->peer, arrival->size);
}

/* Polls the inbox. True if it had anything. */
bool arrival_serve(struct rank *rank, struct shm_link *shm);

/* As request_wait(), but it goes straight to a packet that is there. */
static inline void arrival_wait(const struct request *request)
{
    struct rank *rank = request->rank;
    struct shm_link *shm = rank->process->own_inbox;

    if (request->stage == STAGE_QUEUED && request->kind == REQUEST_RECEIVE && shm &&
        !rank->process->links[LINK_UCX] && list_is_empty(&rank->hooks))
        arrival_serve(rank, shm);
    request_wait(request);
}

/* A blocking receive needs no request if nothing stands before it, and the next packet is its
 * message. False if it must go the usual way. */
HOT bool arrival_await(struct rank *rank, const struct match_key *key, const struct data *data,
                       struct outcome *outcome)
{
    struct process *process = rank->process;
    struct shm_link *shm = process->own_inbox;
    const struct cell *cell;
    struct arrival arrival;

    /* Now and then it lets the other links have their poll. */
    if (!shm || !matcher_is_empty(&rank->matcher) || !list_is_empty(&rank->hooks) ||
        (process->links[LINK_UCX] && ++process->polls % ARRIVALS_BETWEEN_POLLS == 0))
        return false;
    if (!(cell = shm_peek(shm))) {
        if (process->crowding || process->links[LINK_UCX] || process->links[LINK_SELF] ||
            threads_are_many(&process->threads) || rank->recording.timeline)
            return false;
        for (unsigned looks = 0; !(cell = shm_peek(shm)); looks++) {
            if (looks == ARRIVAL_MOST_LOOKS)
                return false;
            progress_pause();
        }
    }
    if (!arrival_open(rank, shm, cell, &arrival) || !match_key_fits(key, &arrival.key) ||
        arrival.size > data->size)
        return false;
    arrival_accept(rank, shm, &arrival, data);
    *outcome = (struct outcome){
        .source = arrival.key.source, .tag = arrival.key.tag, .size = arrival.size};
    return true;
}

#endif
