/* Point-to-point messages: send.c, receive.c, slice.c for the receiver's side of a rendezvous, and
 * cancel.c. wire.h describes the protocols. A function that takes a packet is false if that makes
 * no sense.
 */
#ifndef COMM_CORE_PROTOCOL_H
#define COMM_CORE_PROTOCOL_H

#include "comm/core/request.h"

/* A message that has come before its receive. */
struct message {
    struct waiting waiting;
    struct peer *peer;
    struct communicator *communicator; /* once a probe has taken it */
    struct rts_packet rts;
    struct list unfetched_node; /* linked to itself unless it waits for room */
    char *fetched;              /* the payload, from when its fetch starts */
    struct request *taker;      /* a receive that has matched it during its fetch */
    bool is_held;
    bool takes_no_room; /* a long one, fetched after a cancel that came too late */
    size_t length;
    uint64_t bytes[]; /* what followed the RTS: the payload, or a key */
};

static inline void *message_bytes(struct message *message)
{
    return message->fetched ? message->fetched : (void *)message->bytes;
}

/* Starts a standard or synchronous send, whose key and peer are set. If its data lies in a
 * segment of the attached buffer, that is freed when it completes. */
void send_start_from(struct request *request, struct list *segment, enum sender sender);

static inline void send_start(struct request *request)
{
    send_start_from(request, NULL, SENDER_LEAVES);
}

bool send_take_fin(struct peer *peer, const struct range_packet *range);
bool send_take_cts(struct peer *peer, const struct range_packet *range, const void *key,
                   size_t key_length);
bool send_take_credit(struct peer *peer, const struct range_packet *range);

/* For the next. False if the receive has to wait for its message. */
bool receive_start_at_once(struct request *request);

/* Starts a receive whose key is set. */
HOT void receive_start(struct request *request)
{
    struct matcher *matcher = &request->rank->matcher;

    if ((request->has_no_peer || matcher_has_messages(matcher)) && receive_start_at_once(request))
        return;
    request_begin(request);
    matcher_post(matcher, &request->receive.posted, &request->key);
}

/* Starts one for a message that a probe has taken, and frees the message. */
void receive_start_with(struct request *request, struct message *message);
void receive_cancel(struct request *request);

/* The message that a receive with this key would get, or NULL. `take` removes it from matching. */
struct message *receive_probe(struct rank *rank, const struct match_key *key, bool take);

/* Counts a message that has come, or has moved here with its rank. */
void receive_count_message(struct message *message);

/* Fetches what the peer has announced without credit, whether or not there is room. */
void receive_fetch_all(struct peer *peer);

void receive_take_eager(struct peer *peer, const struct match_key *key, const void *bytes,
                        size_t length);
void receive_take_rts(struct peer *peer, const struct rts_packet *rts, const void *bytes,
                      size_t length);

/* For a message whose send is being cancelled. It matches nothing from the first call on, until it
 * is either dropped, or adopted so that its sender need keep no copy. */
void receive_hold_message(struct message *message);
void receive_drop_message(struct message *message);
void receive_adopt_message(struct message *message);

/* Takes back a send if it can. It still has to complete. */
void send_cancel(struct request *request);
void cancel_take_order(struct peer *peer, const struct range_packet *range);
bool cancel_take_answer(struct peer *peer, const struct range_packet *range);

/* Chooses how the bytes of a matched RTS move, and opens the first slices. */
void slice_start(struct request *request, const struct rts_packet *rts, const void *key,
                 size_t key_length);
void slice_decline_loan(struct peer *peer, const struct rts_packet *rts); /* if there is one */
bool slice_take_fragment(struct peer *peer, const struct range_packet *range, const void *bytes);
bool slice_take_filled(struct peer *peer, const struct range_packet *range);

#endif
