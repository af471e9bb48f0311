#include "comm/core/outbox.h"
#include "comm/core/protocol.h"

#include <stdlib.h>

/* Credit goes back in lumps. A sender that runs out meanwhile only changes to the rendezvous. */
static inline void return_credit(struct peer *peer, size_t size)
{
    peer->credit_owed += size;
    if (peer->credit_owed > peer->rank->process->settings.credits / 4) {
        outbox_send_range(peer, PACKET_CREDIT, (struct range_packet){.length = peer->credit_owed},
                          NULL, NULL);
        peer->credit_owed = 0;
    }
}

static void note_match(struct request *request, struct peer *peer, const struct match_key *key,
                       size_t size)
{
    request->peer = peer;
    request->outcome.source = key->source;
    request->outcome.tag = key->tag;
    request->outcome.is_truncated = size > request->data.size;
    request->outcome.size = size > request->data.size ? request->data.size : size;
}

HOT void accept_payload(struct request *request, struct peer *peer, const struct match_key *key,
                        const void *bytes, size_t length)
{
    note_match(request, peer, key, length);
    data_write(&request->data, 0, request->outcome.size, bytes);
    peer_count(peer, PROTOCOL_EAGER, length);
    return_credit(peer, length);
}

static void accept_rts(struct request *request, struct peer *peer, const struct rts_packet *rts,
                       const void *bytes, size_t length)
{
    if (!(rts->flags & RTS_HAS_PAYLOAD)) {
        note_match(request, peer, &rts->envelope.key, rts->size);
        slice_start(request, rts, bytes, length);
        return;
    }
    accept_payload(request, peer, &rts->envelope.key, bytes, length);
    if (rts->send != NO_REQUEST)
        outbox_send_range(peer, PACKET_FIN,
                          (struct range_packet){.send = rts->send, .length = length}, NULL,
                          &request->completion);
    request_end_protocol(request);
}

static size_t payload_of(const struct message *message)
{
    return message->rts.flags & RTS_HAS_PAYLOAD ? message->length : 0;
}

__attribute__((noinline)) static void keep_message(struct peer *peer, const struct rts_packet *rts,
                                                   const void *bytes, size_t length)
{
    struct rank *rank = peer->rank;
    struct message *message = process_allocate(rank->process, sizeof *message + length);

    message->peer = peer;
    message->rts = *rts;
    message->length = length;
    memcpy(message->bytes, bytes, length);
    matcher_add_message(&rank->matcher, &message->waiting, &rts->envelope.key);
    rank->waiting_bytes += payload_of(message);
    if (rank->waiting_bytes > rank->most_waiting_bytes)
        rank->most_waiting_bytes = rank->waiting_bytes;
}

static void free_message(struct message *message)
{
    message->peer->rank->waiting_bytes -= payload_of(message);
    free(message);
}

void receive_take_eager(struct peer *peer, const struct match_key *key, const void *bytes,
                        size_t length)
{
    struct posted *posted = matcher_take_receive(&peer->rank->matcher, key);

    if (posted) {
        struct request *request = OWNER_OF(posted, struct request, receive.posted);

        accept_payload(request, peer, key, bytes, length);
        request_complete(request);
    } else {
        keep_message(
            peer,
            &(struct rts_packet){
                .envelope.key = *key, .send = NO_REQUEST, .flags = RTS_HAS_PAYLOAD, .size = length},
            bytes, length);
    }
}

void receive_take_rts(struct peer *peer, const struct rts_packet *rts, const void *bytes,
                      size_t length)
{
    struct posted *posted = matcher_take_receive(&peer->rank->matcher, &rts->envelope.key);

    if (posted)
        accept_rts(OWNER_OF(posted, struct request, receive.posted), peer, rts, bytes, length);
    else
        keep_message(peer, rts, bytes, length);
}

inline struct message *receive_probe(struct rank *rank, const struct match_key *key, bool take)
{
    struct waiting *waiting =
        matcher_has_messages(&rank->matcher) ? matcher_find_message(&rank->matcher, key) : NULL;

    if (!waiting)
        return NULL;
    if (take)
        matcher_remove_message(&rank->matcher, waiting);
    return OWNER_OF(waiting, struct message, waiting);
}

void receive_start_with(struct request *request, struct message *message)
{
    request_begin(request);
    accept_rts(request, message->peer, &message->rts, message->bytes, message->length);
    free_message(message);
}

bool receive_start_at_once(struct request *request)
{
    if (request->has_no_peer) {
        request_begin(request);
        request_end_protocol(request);
        return true;
    }

    struct message *message = receive_probe(request->rank, &request->key, true);
    if (message)
        receive_start_with(request, message);
    return message != NULL;
}

void receive_cancel(struct request *request)
{
    if (request->stage != STAGE_QUEUED)
        return;
    matcher_unpost(&request->rank->matcher, &request->receive.posted);
    request->outcome.is_cancelled = true;
    request_end_protocol(request);
}

/* An RTS that is not here any more has been matched, and its send will complete as usual. */
void receive_take_withdrawal(struct peer *peer, const struct range_packet *range)
{
    struct matcher *matcher = &peer->rank->matcher;

    LIST_FOR_EACH (node, &matcher->messages_in_order) {
        struct message *message = OWNER_OF(node, struct message, waiting.in_order);

        if (message->peer == peer && message->rts.send == range->send &&
            range->send != NO_REQUEST) {
            matcher_remove_message(matcher, &message->waiting);
            return_credit(peer, payload_of(message));
            free_message(message);
            outbox_send_range(peer, PACKET_WITHDRAWN, *range, NULL, NULL);
            return;
        }
    }
}
