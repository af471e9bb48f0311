#include "comm/core/arrival.h"
#include "comm/core/outbox.h"
#include "comm/core/protocol.h"
#include "comm/core/ticket.h"

#include <stdlib.h>

void receive_return_credit(struct peer *peer)
{
    outbox_press_range(peer, PACKET_CREDIT, (struct range_packet){.length = peer->credit_owed});
    peer->credit_owed = 0;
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
    peer_owe_credit(peer, length);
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
        outbox_send_range(
            peer, PACKET_FIN,
            (struct range_packet){.send = rts->send, .serial = rts->serial, .length = length}, NULL,
            &request->completion);
    request_end_protocol(request);
}

static size_t payload_of(const struct message *message)
{
    return message->rts.flags & RTS_HAS_PAYLOAD || message->fetched ? message->rts.size : 0;
}

static size_t room_of(const struct message *message)
{
    return message->takes_no_room ? 0 : payload_of(message);
}

void receive_count_message(struct message *message)
{
    struct rank *rank = message->peer->rank;

    list_init(&message->unfetched_node);
    message->peer->waiting_bytes += room_of(message);
    rank->waiting_bytes += payload_of(message);
    if (rank->waiting_bytes > rank->most_waiting_bytes)
        rank->most_waiting_bytes = rank->waiting_bytes;
}

static void finish_fetch(struct completion *completion);

static struct message *first_unfetched(const struct peer *peer)
{
    return OWNER_OF(peer->unfetched.next, struct message, unfetched_node);
}

static void fetch(struct message *message)
{
    struct peer *peer = message->peer;
    struct rank *rank = peer->rank;

    list_remove(&message->unfetched_node);
    message->rts.flags = 0;
    message->fetched = process_allocate(rank->process, message->rts.size);
    receive_count_message(message);

    struct data room = data_bytes(message->fetched, message->rts.size);
    struct request *request = request_create(rank, REQUEST_FETCH, rank->world, &room);
    request->is_abandoned = true;
    request->completion.finish = finish_fetch;
    request->receive.message = message;
    request_begin(request);
    accept_rts(request, peer, &message->rts, NULL, 0);
}

static void fetch_what_fits(struct peer *peer)
{
    while (!list_is_empty(&peer->unfetched) &&
           settings_have_room(&peer->rank->process->settings, peer->waiting_bytes,
                              first_unfetched(peer)->rts.size))
        fetch(first_unfetched(peer));
}

void receive_fetch_all(struct peer *peer)
{
    while (!list_is_empty(&peer->unfetched))
        fetch(first_unfetched(peer));
}

static void free_message(struct message *message)
{
    struct peer *peer = message->peer;

    peer->waiting_bytes -= room_of(message);
    peer->rank->waiting_bytes -= payload_of(message);
    list_remove(&message->unfetched_node);
    if (message->fetched)
        free(message->fetched);
    free(message);
    if (!list_is_empty(&peer->unfetched))
        fetch_what_fits(peer);
}

static void accept_message(struct request *request, struct message *message)
{
    accept_rts(request, message->peer, &message->rts, message_bytes(message), message->length);
    free_message(message);
}

/* From now on it is like a message that came eagerly. */
static void finish_fetch(struct completion *completion)
{
    struct message *message = OWNER_OF(completion, struct request, completion)->receive.message;

    completion->finish = request_finish;
    request_finish(completion);
    message->rts.flags = RTS_HAS_PAYLOAD;
    message->rts.send = NO_REQUEST;
    message->length = message->rts.size;
    if (message->taker)
        accept_message(message->taker, message);
}

__attribute__((noinline)) static void keep_message(struct peer *peer, const struct rts_packet *rts,
                                                   const void *bytes, size_t length)
{
    struct rank *rank = peer->rank;
    struct message *message = process_allocate(rank->process, sizeof *message + length);

    message->peer = peer;
    message->rts = *rts;
    message->fetched = NULL;
    message->taker = NULL;
    message->is_held = message->takes_no_room = false;
    message->length = length;
    memcpy(message->bytes, bytes, length);
    matcher_add_message(&rank->matcher, &message->waiting, &rts->envelope.key);
    receive_count_message(message);
    if (rts->flags & RTS_IS_STARVED) {
        list_append(&peer->unfetched, &message->unfetched_node);
        fetch_what_fits(peer);
    }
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

/* False if the sender has cancelled it. */
static bool claim(struct peer *peer, const struct rts_packet *rts)
{
    const struct endpoint *endpoint = rts->flags & RTS_HAS_TICKET ? peer_endpoint(peer) : NULL;

    return !endpoint || !endpoint->tickets || ticket_take(endpoint->tickets->sends, rts->serial);
}

/* The same for a probe, which leaves the sender free to cancel. */
static bool could_claim(struct peer *peer, const struct rts_packet *rts)
{
    const struct endpoint *endpoint = rts->flags & RTS_HAS_TICKET ? peer_endpoint(peer) : NULL;

    return !endpoint || !endpoint->tickets ||
           ticket_is_there(endpoint->tickets->sends, rts->serial);
}

void receive_take_rts(struct peer *peer, const struct rts_packet *rts, const void *bytes,
                      size_t length)
{
    struct matcher *matcher = &peer->rank->matcher;
    struct posted *posted = matcher_find_receive(matcher, &rts->envelope.key);

    if (!posted) {
        keep_message(peer, rts, bytes, length);
    } else if (claim(peer, rts)) {
        matcher_unpost(matcher, posted);
        accept_rts(OWNER_OF(posted, struct request, receive.posted), peer, rts, bytes, length);
    } else if (rts->flags & RTS_HAS_PAYLOAD) {
        peer_owe_credit(peer, length);
    }
}

/* A sender that has a message held says within a moment what becomes of it. */
inline struct message *receive_probe(struct rank *rank, const struct match_key *key, bool take)
{
    struct waiting *waiting;

    while (matcher_has_messages(&rank->matcher) &&
           (waiting = matcher_find_message(&rank->matcher, key))) {
        struct message *message = OWNER_OF(waiting, struct message, waiting);

        if (message->is_held) {
            progress_wait(rank, WAIT_FOR_LINKS);
        } else if (!(take ? claim : could_claim)(message->peer, &message->rts)) {
            receive_drop_message(message);
        } else {
            if (take)
                matcher_remove_message(&rank->matcher, waiting);
            return message;
        }
    }
    return NULL;
}

void receive_start_with(struct request *request, struct message *message)
{
    request_begin(request);
    if (message->fetched && !(message->rts.flags & RTS_HAS_PAYLOAD)) {
        request->stage = STAGE_MOVING;
        request->peer = NULL;
        message->taker = request;
    } else {
        accept_message(request, message);
    }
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

void receive_hold_message(struct message *message)
{
    message->is_held = true;
    list_remove(&message->unfetched_node);
    list_init(&message->unfetched_node);
}

void receive_drop_message(struct message *message)
{
    matcher_remove_message(&message->peer->rank->matcher, &message->waiting);
    peer_owe_credit(message->peer, payload_of(message));
    slice_decline_loan(message->peer, &message->rts);
    free_message(message);
}

void receive_adopt_message(struct message *message)
{
    struct rts_packet *rts = &message->rts;

    message->is_held = false;
    if (!(rts->flags & RTS_HAS_PAYLOAD)) {
        message->takes_no_room = !(rts->flags & RTS_IS_STARVED);
        fetch(message);
        return;
    }
    outbox_press_range(
        message->peer, PACKET_FIN,
        (struct range_packet){.send = rts->send, .serial = rts->serial, .length = rts->size});
    rts->send = NO_REQUEST;
}
