/* Sending a short message. It is inline, as it is most of what such a send does. */
#ifndef COMM_CORE_EAGER_H
#define COMM_CORE_EAGER_H

#include "comm/core/outbox.h"
#include "comm/link/shm_packets.h"

/* For both, the peer has its endpoint. */
static inline bool eager_is_short(const struct peer *peer, size_t size)
{
    return size <= peer->endpoint->eager_limit;
}

static inline bool eager_is_allowed(const struct peer *peer, size_t size)
{
    return eager_is_short(peer, size) &&
           (peer->credit_in_use + size <= peer->rank->process->settings.credits || size == 0);
}

HOT void eager_fill(struct eager_packet *packet, const struct peer *peer,
                    const struct match_key *key, const struct data *data)
{
    packet->header = outbox_header(peer, PACKET_EAGER);
    packet->key = *key;
    data_read(data, 0, data->size, packet + 1);
}

HOT void eager_count(struct peer *peer, const struct match_key *key, size_t size)
{
    peer->rank->packets_sent++;
    peer->credit_in_use += size;
    peer_count_sent(peer, key, size);
    process_note_work(peer->rank->process);
}

HOT bool eager_write_to_inbox(struct peer *peer, const struct match_key *key,
                              const struct data *data, uint32_t spare)
{
    struct shm_endpoint *inbox = (struct shm_endpoint *)peer->endpoint;
    struct shm_claim claim;

    if (!shm_claim(inbox, (uint32_t)(sizeof(struct eager_packet) + data->size), spare, &claim))
        return false;
    eager_fill((struct eager_packet *)(void *)claim.bytes, peer, key, data);
    shm_publish(inbox, claim);
    eager_count(peer, key, data->size);
    return true;
}

/* For the next: all but the shortest messages within a node. */
bool eager_send_otherwise(struct peer *peer, const struct match_key *key, const struct data *data);

/* A standard send that can be over at once needs no request. False if this one cannot. */
HOT bool eager_send_at_once(struct peer *peer, const struct match_key *key, const struct data *data)
{
    const struct endpoint *endpoint = peer->endpoint;

    if (!endpoint || !list_is_empty(&peer->outbox) || endpoint->parcel_count > 0)
        return false;
    if (data->size <= CELL_BYTES - sizeof(struct eager_packet) && data->contiguous &&
        endpoint->link->kind == LINK_SHM && eager_is_allowed(peer, data->size))
        return eager_write_to_inbox(peer, key, data, 0);

    /* The copies let the caller's own stay in registers. */
    struct match_key same_key = *key;
    struct data same_data = *data;
    return eager_send_otherwise(peer, &same_key, &same_data);
}

#endif
