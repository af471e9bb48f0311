/* Cancelling a send, which must not wait for a receiver that computes. By what its RTS offered:
 *
 *   a ticket     Whoever takes it decides. If we do, DROP tells the receiver.
 *   a get        Nothing can close our memory to the receiver, so it decides, in its own time:
 *                WITHDRAW, and WITHDRAWN if the message was not matched.
 *   neither      HOLD asks the receiver to keep the message from matching, and HELD says whether it
 *                could. If that comes in time we say DROP. Otherwise the send completes from a
 *                copy, and KEEP lets the receiver fetch it. */
#include "comm/core/detach.h"
#include "comm/core/outbox.h"
#include "comm/core/protocol.h"
#include "comm/core/ticket.h"

#define ANSWER_NANOSECONDS 250000000LL

static struct range_packet name_send(const struct request *request)
{
    return (struct range_packet){.send = request->index, .serial = request->send.serial};
}

static void end_cancelled(struct request *request)
{
    detach_note_answer(request);
    request->outcome.is_cancelled = true;
    request->peer->open_rts_count--;
    request_end_protocol(request);
}

static void drop(struct request *request)
{
    outbox_press_range(request->peer, PACKET_DROP, name_send(request));
    end_cancelled(request);
}

static bool is_unanswered(const struct request *request)
{
    return request->stage == STAGE_RTS_SENT && request->send.unanswered == request->data.size;
}

/* The verdict leaves before this returns, since a receive may be waiting for it. A peer that still
 * owes an answer is not asked again. */
static void ask_receiver(struct request *request)
{
    struct peer *peer = request->peer;
    enum request_kind kind = request->kind;
    struct range_packet name = name_send(request);
    long long deadline = process_now() + ANSWER_NANOSECONDS;

    if (!peer->owes_held) {
        peer->owes_held = request->send.is_asking = true;
        outbox_press_range(peer, PACKET_HOLD, name);
    }
    while (is_unanswered(request) && (request->send.is_asking || !detach_is_untouched(request)) &&
           process_now() < deadline) {
        progress_wait(request->rank, WAIT_BRIEFLY);
        /* Another thread may have seen the send complete, and have used its request again. */
        if (request->kind != kind || request->send.serial != name.serial) {
            outbox_press_range(peer, PACKET_KEEP, name);
            return;
        }
    }
    request->send.is_asking = false;
    if (request->outcome.is_cancelled)
        return;
    if (detach_is_untouched(request))
        detach_send(request);
    outbox_press_range(peer, PACKET_KEEP, name);
}

void send_cancel(struct request *request)
{
    struct peer *peer = request->peer;

    if (request->stage == STAGE_QUEUED) {
        outbox_remove(peer, &request->send.outgoing);
        request->outcome.is_cancelled = true;
        request_end_protocol(request);
        return;
    }
    if (request->stage != STAGE_RTS_SENT && request->stage != STAGE_DRAINING)
        return;
    request->send.must_not_wait = true;
    if (peer->owes_held)
        progress_poll(request->rank->process);
    if (!is_unanswered(request))
        return;
    if (request->send.flags & RTS_HAS_TICKET) {
        if (ticket_take(peer->endpoint->link->tickets->sends, request->send.serial))
            drop(request);
    } else if (request->send.flags & RTS_CAN_GET) {
        /* Held by this, the request keeps its index until the packet has left. */
        outbox_send_range(peer, PACKET_WITHDRAW, name_send(request), NULL, &request->completion);
    } else {
        ask_receiver(request);
    }
}

static bool is_named(const struct message *message, const struct peer *peer,
                     const struct range_packet *range)
{
    return message && message->peer == peer && message->rts.send == range->send &&
           message->rts.serial == range->serial && range->send != NO_REQUEST && !message->fetched;
}

/* NULL if it has been matched, and its send will complete as usual. */
static struct message *find_waiting(struct peer *peer, const struct range_packet *range)
{
    LIST_FOR_EACH (node, &peer->rank->matcher.messages_in_order)
        if (is_named(OWNER_OF(node, struct message, waiting.in_order), peer, range))
            return OWNER_OF(node, struct message, waiting.in_order);
    return NULL;
}

static struct message *find_probed(struct peer *peer, const struct range_packet *range)
{
    const struct table *probed = &peer->rank->messages;

    for (uint32_t index = 0; index < probed->size; index++)
        if (is_named(table_get(probed, index), peer, range))
            return table_get(probed, index);
    return NULL;
}

void cancel_take_order(struct peer *peer, const struct range_packet *range)
{
    struct message *message = find_waiting(peer, range);
    struct range_packet answer = {
        .send = range->send, .serial = range->serial, .length = message != NULL};

    if (range->header.kind == PACKET_HOLD) {
        if (message)
            receive_hold_message(message);
        outbox_press_range(peer, PACKET_HELD, answer);
    } else if (range->header.kind == PACKET_KEEP) {
        if (message || (message = find_probed(peer, range)))
            receive_adopt_message(message);
    } else if (message) {
        receive_drop_message(message);
        if (range->header.kind == PACKET_WITHDRAW)
            outbox_press_range(peer, PACKET_WITHDRAWN, answer);
    }
}

bool cancel_take_answer(struct peer *peer, const struct range_packet *range)
{
    struct request *request = detach_find_send(peer, range);

    if (range->header.kind == PACKET_WITHDRAWN) {
        if (request)
            end_cancelled(request);
        return request != NULL;
    }
    peer->owes_held = false;
    if (request && request->send.is_asking) {
        request->send.is_asking = false;
        if (range->length > 0)
            drop(request);
    }
    return true;
}
