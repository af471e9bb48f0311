/* What a rank has to send to a peer, in order. While the link has room, nothing waits here. */
#ifndef COMM_CORE_OUTBOX_H
#define COMM_CORE_OUTBOX_H

#include "comm/core/request.h"

/* Room for a packet in the peer's link, or NULL. Fill it, and call outbox_commit(). */
static inline void *outbox_reserve(struct peer *peer, size_t length)
{
    struct endpoint *endpoint = peer_endpoint(peer);

    return endpoint ? endpoint->link->reserve(endpoint, length) : NULL;
}

static inline void outbox_commit(struct peer *peer, struct completion *completion)
{
    peer->endpoint->link->commit(peer->endpoint, completion);
    peer->rank->packets_sent++;
}

/* Sends a packet of a head and some of the data. False while the link has no room. */
bool outbox_try_data(struct peer *peer, const void *head, size_t head_length,
                     const struct data *data, size_t offset, size_t length,
                     struct completion *completion);

static inline struct header outbox_header(const struct peer *peer, enum packet_kind kind)
{
    return (struct header){kind, peer->world_rank, peer->rank->world_rank};
}

/* Queues behind what is there. `try_send` may free its item once it has succeeded, and must queue
 * nothing. */
void outbox_append(struct peer *peer, struct outgoing *outgoing);
void outbox_remove(struct peer *peer, struct outgoing *outgoing);

/* Sends a packet now, ahead of the outbox, or else later. The completion, which may be NULL, is
 * held until it has gone. */
void outbox_send(struct peer *peer, const void *head, size_t head_length, const void *tail,
                 size_t tail_length, struct completion *completion);

/* The same for a range, with a key if `region` is not NULL. */
void outbox_send_range(struct peer *peer, enum packet_kind kind, struct range_packet range,
                       const struct region *region, struct completion *completion);

/* The hook of a peer whose outbox has anything. */
bool outbox_flush(struct progress_hook *backlog);

void outbox_discard(struct peer *peer);

#endif
