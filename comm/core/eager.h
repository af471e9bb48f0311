/* Sending a short message. It is inline, as it is most of what such a send does. */
#ifndef COMM_CORE_EAGER_H
#define COMM_CORE_EAGER_H

#include "comm/core/outbox.h"

/* For both, the peer has its endpoint. */
static inline bool eager_is_short(const struct peer *peer, size_t size)
{
    return size <= peer->endpoint->eager_limit ||
           (peer->rank->process->crowding && size <= peer->endpoint->crowded_eager_limit);
}

static inline bool eager_is_allowed(const struct peer *peer, size_t size)
{
    return eager_is_short(peer, size) &&
           (peer->credit_in_use + size <= peer->rank->process->settings.credits || size == 0);
}

/* A standard send that can be over at once needs no request. False if this one cannot. */
HOT bool eager_send_at_once(struct peer *peer, const struct match_key *key, const struct data *data)
{
    struct endpoint *endpoint = peer->endpoint;

    if (!endpoint || !endpoint->commits_at_once || !list_is_empty(&peer->outbox) ||
        !eager_is_allowed(peer, data->size))
        return false;

    struct eager_packet *packet = endpoint->link->reserve(endpoint, sizeof *packet + data->size);
    if (!packet)
        return false;
    packet->header = outbox_header(peer, PACKET_EAGER);
    packet->key = *key;
    data_read(data, 0, data->size, packet + 1);
    endpoint->link->commit(endpoint, NULL);
    peer->rank->packets_sent++;
    peer->credit_in_use += data->size;
    peer_count_sent(peer, key, data->size);
    process_note_work(peer->rank->process);
    return true;
}

#endif
