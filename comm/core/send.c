#include "comm/core/detach.h"
#include "comm/core/eager.h"
#include "comm/core/protocol.h"
#include "comm/core/ticket.h"

#include <stdlib.h>

/* A slice for which the receiver has sent a CTS, and that we fill by a put or by fragments. */
struct filling {
    struct outgoing outgoing;
    struct completion put;
    struct request *request;
    struct range_packet range;
    size_t sent;
    bool takes_ticket_last; /* until then, the receiver may take its offer back */
    struct lease lease;
};

static bool try_send_eagerly(struct request *request, struct peer *peer)
{
    struct eager_packet head = {outbox_header(peer, PACKET_EAGER), request->key};

    if (!outbox_try_data(peer, &head, sizeof head, &request->data, 0, request->data.size, false,
                         &request->completion))
        return false;
    peer->credit_in_use += request->data.size;
    request_end_protocol(request);
    return true;
}

/* What the receiver may do besides asking for fragments. A short message that only lacks credit is
 * not worth registering. */
static uint32_t prepare_transfer(struct request *request, struct endpoint *endpoint)
{
    struct process *process = request->rank->process;
    const struct data *data = &request->data;
    enum rendezvous_choice choice = process->settings.rendezvous;
    /* A virtual rank that waits lets another one compute. */
    uint32_t leaves =
        endpoint->tickets && (request->send.sender != SENDER_WAITS || process->hosting)
            ? RTS_MAY_LEAVE
            : 0;

    if (!endpoint->can_transfer || endpoint->prefers_packets || data->size <= endpoint->eager_limit)
        return 0;
    if (!data->contiguous)
        return leaves ? leaves | RTS_CAN_GATHER : 0;
    if (!memory_is_cheap(process, endpoint->link, data->contiguous, data->size))
        return RTS_CAN_PUT;
    if (choice == RENDEZVOUS_PUT)
        return RTS_CAN_PUT | RTS_IS_CHEAP;
    memory_return(&request->send.lease); /* from an earlier try */
    if (!memory_lease(process, endpoint->link, data->contiguous, data->size, &request->send.lease))
        return 0;

    bool lends =
        endpoint->least_to_lend && data->size >= endpoint->least_to_lend && !process->hosting;
    return RTS_CAN_GET | RTS_CAN_PUT | RTS_IS_CHEAP | leaves | (lends ? RTS_IS_LENT : 0);
}

static uint32_t choose_flags(struct request *request, struct peer *peer)
{
    if (eager_is_allowed(peer, request->data.size))
        return RTS_HAS_PAYLOAD;
    if (request->kind == REQUEST_SEND && eager_is_short(peer, request->data.size))
        return RTS_IS_STARVED;
    return prepare_transfer(request, peer->endpoint);
}

/* Never 0. */
static uint32_t next_serial(struct process *process)
{
    return process->last_serial = process->last_serial % UINT32_MAX + 1;
}

/* It passes over the serials whose places earlier tickets still have. Without its ticket, a send
 * that may be cancelled must not offer a get. */
static uint32_t add_ticket(struct request *request, uint32_t flags)
{
    struct tickets *tickets = request->peer->endpoint->link->tickets;

    if (request->send.sender != SENDER_MAY_CANCEL || !tickets || flags == RTS_IS_STARVED)
        return flags;
    for (unsigned tried = 0;
         request->peer->open_rts_count < LINK_TICKET_COUNT && tried < LINK_TICKET_COUNT; tried++) {
        if (ticket_issue(tickets->sends, request->send.serial))
            return flags | RTS_HAS_TICKET;
        request->send.serial = next_serial(request->rank->process);
    }
    return flags & ~(uint32_t)(RTS_CAN_GET | RTS_CAN_GATHER);
}

static bool try_send_rts(struct request *request, struct peer *peer)
{
    const struct data *data = &request->data;
    size_t size = data->size;
    uint32_t flags = choose_flags(request, peer);
    uint64_t type = (uintptr_t)data->type;
    struct region key = flags & RTS_CAN_GET      ? request->send.lease.region
                        : flags & RTS_CAN_GATHER ? (struct region){NULL, &type, sizeof type}
                                                 : (struct region){0};
    size_t length = flags & RTS_HAS_PAYLOAD ? size : key.key_length;
    struct rts_packet *packet = outbox_reserve(peer, sizeof *packet + length);
    if (!packet)
        return false;
    request->send.serial = next_serial(peer->rank->process);
    request->send.flags = flags = add_ticket(request, flags);
    *packet = (struct rts_packet){
        .envelope = {outbox_header(peer, PACKET_RTS), request->key},
        .send = request->index,
        .serial = request->send.serial,
        .flags = flags,
        .size = size,
        .address = flags & RTS_CAN_GET      ? (uintptr_t)data->contiguous
                   : flags & RTS_CAN_GATHER ? (uintptr_t)data->buffer
                                            : 0,
    };
    if (flags & RTS_HAS_PAYLOAD) {
        data_read(data, 0, size, packet + 1);
        peer->credit_in_use += size;
    } else if (key.key) {
        memcpy(packet + 1, key.key, key.key_length);
    }
    outbox_commit(peer, &request->completion);
    if (flags & RTS_IS_LENT)
        peer->endpoint->link->lend(peer->endpoint, request->send.serial, data->contiguous, size);
    request->send.unanswered = size;
    request->stage = STAGE_RTS_SENT;
    request->send.must_not_wait = flags == RTS_IS_STARVED;
    request->send.is_starved = request->send.is_asking = false;
    peer->open_rts_count++;
    if (request->send.must_not_wait)
        detach_begin_starving(request);
    return true;
}

static inline bool try_send(struct request *request, struct peer *peer)
{
    if (!peer_endpoint(peer))
        return false;
    if (request->kind == REQUEST_SEND && eager_is_allowed(peer, request->data.size))
        return try_send_eagerly(request, peer);
    return try_send_rts(request, peer);
}

static bool try_send_queued(struct outgoing *outgoing, struct peer *peer)
{
    return try_send(OWNER_OF(outgoing, struct request, send.outgoing), peer);
}

void send_start_from(struct request *request, struct list *segment, enum sender sender)
{
    struct peer *peer = request->peer;

    request_begin(request);
    request->send.lease.owner = NULL;
    request->send.segment = segment;
    request->send.copy = NULL;
    request->send.sender = sender;
    if (request->has_no_peer || (request->kind == REQUEST_SEND &&
                                 eager_send_at_once(peer, &request->key, &request->data))) {
        request_end_protocol(request);
        return;
    }
    peer_count_sent(peer, &request->key, request->data.size);
    /* A rank that only sends has not looked for the credit that has come back. */
    if (peer->credit_in_use + request->data.size > request->rank->process->settings.credits &&
        peer->endpoint && eager_is_short(peer, request->data.size))
        progress_poll(request->rank->process);
    if (!list_is_empty(&peer->outbox) || !try_send(request, peer)) {
        request->send.outgoing = (struct outgoing){.try_send = try_send_queued};
        outbox_append(peer, &request->send.outgoing);
    }
}

bool send_take_credit(struct peer *peer, const struct range_packet *range)
{
    if (range->length > peer->credit_in_use)
        return false;
    peer->credit_in_use -= range->length;
    return true;
}

static struct request *find_announced(struct peer *peer, const struct range_packet *range)
{
    struct request *request = detach_find_send(peer, range);

    return request && range->length <= request->send.unanswered &&
                   range->offset <= request->data.size - range->length
               ? request
               : NULL;
}

static void count_answered(struct request *request, size_t length)
{
    detach_note_answer(request);
    request->send.unanswered -= length;
    if (request->send.unanswered == 0) {
        request->peer->open_rts_count--;
        request_end_protocol(request);
    }
}

bool send_take_fin(struct peer *peer, const struct range_packet *range)
{
    struct request *request = find_announced(peer, range);

    if (request)
        count_answered(request, range->length);
    return request != NULL;
}

static void end_filling(struct filling *filling)
{
    memory_return(&filling->lease);
    completion_release(&filling->request->completion);
    free(filling);
}

static void finish_put(struct completion *completion)
{
    struct filling *filling = OWNER_OF(completion, struct filling, put);
    struct request *request = filling->request;

    outbox_send_range(request->peer, PACKET_FILLED, filling->range, NULL, &request->completion);
    end_filling(filling);
}

static bool start_put(struct filling *filling, const void *key, size_t key_length)
{
    struct request *request = filling->request;
    struct endpoint *endpoint = request->peer->endpoint;
    const struct range_packet *range = &filling->range;
    struct transfer put = {
        .is_put = true,
        .local = request->data.contiguous + range->offset,
        .local_region = &filling->lease.region,
        .length = range->length,
        .remote_address = range->address,
        .remote_key = key,
        .remote_key_length = key_length,
    };
    filling->put = (struct completion){1, finish_put};
    if (!memory_lease(request->rank->process, endpoint->link, put.local, put.length,
                      &filling->lease) ||
        !endpoint->link->transfer(endpoint, &put, &filling->put))
        return false;
    completion_release(&filling->put);
    return true;
}

static _Atomic uint32_t *offers_to(const struct request *request)
{
    return request->peer->endpoint->link->tickets->offers;
}

/* Each fragment is packed straight into the link, while the receiver unpacks those before it. */
static bool try_send_fragments(struct outgoing *outgoing, struct peer *peer)
{
    struct filling *filling = OWNER_OF(outgoing, struct filling, outgoing);
    struct request *request = filling->request;
    size_t most = peer->endpoint->fragment;

    if (peer->is_pressed && !request->send.must_not_wait)
        return false;
    while (filling->sent < filling->range.length &&
           (!filling->takes_ticket_last ||
            ticket_is_there(offers_to(request), filling->range.serial))) {
        size_t left = filling->range.length - filling->sent;
        struct range_packet fragment = {
            .header = outbox_header(peer, PACKET_FRAGMENT),
            .serial = filling->takes_ticket_last ? filling->range.serial : 0,
            .receive = filling->range.receive,
            .offset = filling->range.offset + filling->sent,
            .length = left < most ? left : most,
        };

        if (!outbox_try_data(peer, &fragment, sizeof fragment, &request->data, fragment.offset,
                             fragment.length, !request->send.must_not_wait, &request->completion))
            return false;
        filling->sent += fragment.length;
        process_note_work(peer->rank->process);
    }
    if (filling->takes_ticket_last && ticket_take(offers_to(request), filling->range.serial))
        count_answered(request, filling->range.length);
    end_filling(filling);
    return true;
}

/* Of an offer, a put takes the ticket first, and fragments take it last. */
bool send_take_cts(struct peer *peer, const struct range_packet *range, const void *key,
                   size_t key_length)
{
    struct request *request = find_announced(peer, range);
    bool is_offer = range->header.kind == PACKET_OFFER;

    /* An offer that has been taken back may outlive its send. */
    if (is_offer && (!request || !(request->send.flags & RTS_MAY_LEAVE)))
        return true;
    if (!request || range->length == 0)
        return false;

    bool can_put = range->address && request->data.contiguous;
    if (is_offer && can_put && !ticket_take(offers_to(request), range->serial))
        return true;

    struct filling *filling = process_allocate(peer->rank->process, sizeof *filling);
    *filling = (struct filling){
        .outgoing = {.try_send = try_send_fragments,
                     .is_allocated = true,
                     .may_be_overtaken = true},
        .request = request,
        .range = *range,
        .takes_ticket_last = is_offer && !can_put,
    };
    if (range->header.kind == PACKET_FETCH)
        peer->credit_in_use += range->length;
    completion_hold(&request->completion);
    if (!filling->takes_ticket_last)
        count_answered(request, range->length);
    if (!can_put || !start_put(filling, key, key_length))
        outbox_append(peer, &filling->outgoing);
    return true;
}
