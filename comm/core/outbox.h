/* What a rank has to send to a peer, in order. While the link has room, nothing waits here.
 *
 * A peer that computes makes no room. The outbox is then pressed: all but the fragments of long
 * messages are entrusted to the link, so that no short send waits for that peer. */
#ifndef COMM_CORE_OUTBOX_H
#define COMM_CORE_OUTBOX_H

#include "comm/core/request.h"

/* For the next. */
void *outbox_reserve_pressed(struct peer *peer, size_t length);

/* Room for a packet in the peer's link, or NULL. Fill it, and call outbox_commit(). */
static inline void *outbox_reserve(struct peer *peer, size_t length)
{
    struct endpoint *endpoint = peer_endpoint(peer);

    if (!endpoint)
        return NULL;
    return peer->is_pressed ? outbox_reserve_pressed(peer, length)
                            : endpoint->link->reserve(endpoint, length);
}

static inline void outbox_commit(struct peer *peer, struct completion *completion)
{
    if (peer->parcel)
        peer->endpoint->link->entrust(peer->endpoint, peer->parcel);
    else
        peer->endpoint->link->commit(peer->endpoint, completion);
    peer->parcel = NULL;
    peer->rank->packets_sent++;
}

/* Sends a packet of a head and some of the data. False while the link has no room. The link may
 * hold on to the data itself until the peer takes it, if `may_wait` is set. */
bool outbox_try_data(struct peer *peer, const void *head, size_t head_length,
                     const struct data *data, size_t offset, size_t length, bool may_wait,
                     struct completion *completion);

static inline struct header outbox_header(const struct peer *peer, enum packet_kind kind)
{
    return (struct header){kind, peer->home_rank, peer->own_number};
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

/* The same for one that nobody waits for, and that must arrive even if we compute from now on. */
void outbox_press_range(struct peer *peer, enum packet_kind kind, struct range_packet range);

/* The hook of a peer whose outbox has anything. */
bool outbox_flush(struct progress_hook *backlog);

void outbox_discard(struct peer *peer);

#endif
