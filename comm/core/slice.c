/* The receiver's side of a rendezvous. It divides the message into slices:
 *
 *   scattered data at either end   one slice, which the sender fills with fragments
 *   the sender's memory is open    one get; within a node, a get and a put of half each, so that
 *                                  both CPUs copy
 *   both can register cheaply      one put
 *   otherwise                      a pipeline of puts: the next slices are registered while the
 *                                  first ones move
 *
 * Whatever cannot be registered or transferred falls back to fragments. */
#include "comm/core/offer.h"
#include "comm/core/outbox.h"
#include "comm/core/protocol.h"

#include <stdlib.h>

enum {
    PIPELINE_DEPTH = 4,
    LEAST_SIZE_TO_HALVE = 32768
};

static struct range_packet range_of(const struct slice *slice)
{
    return (struct range_packet){
        .send = slice->request->receive.send,
        .serial = slice->request->receive.serial,
        .receive = slice->request->index,
        .offset = slice->offset,
        .length = slice->length,
    };
}

static struct slice *add_slice(struct request *request, size_t offset, size_t length)
{
    struct slice *slice = process_allocate(request->rank->process, sizeof *slice);

    *slice = (struct slice){.request = request, .offset = offset, .length = length};
    list_append(&request->receive.slices, &slice->node);
    return slice;
}

static bool lease_slice(struct slice *slice)
{
    struct request *request = slice->request;

    return memory_lease(request->rank->process, request->peer->endpoint->link,
                        request->data.contiguous + slice->offset, slice->length, &slice->lease);
}

static void ask_for(struct slice *slice, enum packet_kind kind, bool by_put)
{
    struct request *request = slice->request;
    struct range_packet range = range_of(slice);

    by_put = by_put && lease_slice(slice);
    if (by_put)
        range.address = (uintptr_t)(request->data.contiguous + slice->offset);
    outbox_send_range(request->peer, kind, range, by_put ? &slice->lease.region : NULL,
                      &request->completion);
}

static void send_cts(struct slice *slice, bool by_put)
{
    ask_for(slice, slice->request->kind == REQUEST_FETCH ? PACKET_FETCH : PACKET_CTS, by_put);
}

/* False if all bytes are in slices already. */
static bool send_next_put_cts(struct request *request)
{
    size_t offset = request->receive.next_offset;
    size_t left = request->outcome.size - offset;
    size_t length = left < request->receive.slice_size ? left : request->receive.slice_size;

    if (left == 0)
        return false;
    request->receive.next_offset += length;
    send_cts(add_slice(request, offset, length), true);
    return true;
}

static void close_slice(struct slice *slice, enum protocol protocol)
{
    struct request *request = slice->request;

    if (request->kind != REQUEST_FETCH)
        peer_count(request->peer, protocol, slice->length);
    if (slice->offer)
        offer_forget(slice);
    memory_return(&slice->lease);
    list_remove(&slice->node);
    free(slice);
    if (!send_next_put_cts(request) && list_is_empty(&request->receive.slices))
        request_end_protocol(request);
}

static void finish_get(struct completion *completion)
{
    struct slice *slice = OWNER_OF(completion, struct slice, get);

    outbox_send_range(slice->request->peer, PACKET_FIN, range_of(slice), NULL,
                      &slice->request->completion);
    close_slice(slice, PROTOCOL_GET);
}

static void get(struct slice *slice, const struct rts_packet *rts, const void *key,
                size_t key_length)
{
    struct endpoint *endpoint = slice->request->peer->endpoint;
    struct transfer transfer = {
        .local = slice->request->data.contiguous + slice->offset,
        .local_region = &slice->lease.region,
        .length = slice->length,
        .remote_address = rts->address + slice->offset,
        .remote_key = key,
        .remote_key_length = key_length,
        .loan = slice->request->receive.is_lent ? rts->serial : 0,
    };

    slice->get = (struct completion){1, finish_get};
    if (lease_slice(slice) && endpoint->link->transfer(endpoint, &transfer, &slice->get)) {
        completion_release(&slice->get);
    } else {
        if (transfer.loan)
            slice_decline_loan(slice->request->peer, rts);
        slice->get.holds = 0;
        send_cts(slice, false);
    }
}

/* Not where the sender has our own message to copy. */
static bool is_worth_halving(const struct request *request)
{
    const struct process *process = request->rank->process;

    return request->peer->endpoint->link->kind == LINK_SHM &&
           request->outcome.size >= LEAST_SIZE_TO_HALVE &&
           process->settings.rendezvous == RENDEZVOUS_AUTO && request->peer->open_rts_count == 0;
}

static void get_with_help(struct request *request, const struct rts_packet *rts, const void *key,
                          size_t key_length)
{
    size_t size = request->outcome.size;
    bool is_halved = is_worth_halving(request);
    bool is_offered = is_halved && offer_issue(request, rts);

    if (!is_offered && (!is_halved || (rts->flags & RTS_MAY_LEAVE))) {
        get(add_slice(request, 0, size), rts, key, key_length);
        return;
    }

    struct slice *first = add_slice(request, 0, size / 2);
    struct slice *second = add_slice(request, size / 2, size - size / 2);
    ask_for(second, is_offered ? PACKET_OFFER : PACKET_CTS, true);
    get(first, rts, key, key_length);
    if (is_offered && offer_take_back(request))
        get(second, rts, key, key_length);
}

static void ask_for_fragments(struct request *request, const struct rts_packet *rts,
                              const void *key, size_t key_length)
{
    struct slice *slice = add_slice(request, 0, request->outcome.size);

    if (offer_issue(request, rts)) {
        slice->get.finish = finish_get;
        offer_watch(slice, rts, key, key_length);
        ask_for(slice, PACKET_OFFER, false);
    } else {
        send_cts(slice, false);
    }
}

static bool can_transfer(const struct request *request, const struct rts_packet *rts)
{
    const struct endpoint *endpoint = peer_endpoint(request->peer);

    return (rts->flags & RTS_CAN_PUT) && request->data.contiguous && endpoint &&
           endpoint->can_transfer && !endpoint->prefers_packets &&
           endpoint->link->kind == request->peer->arrives_by;
}

static bool is_cheap(const struct request *request, const struct rts_packet *rts)
{
    return (rts->flags & RTS_IS_CHEAP) &&
           memory_is_cheap(request->rank->process, request->peer->endpoint->link,
                           request->data.contiguous, request->outcome.size);
}

static void open_slices(struct request *request, const struct rts_packet *rts, const void *key,
                        size_t key_length)
{
    request->receive.next_offset = request->outcome.size;
    if (!can_transfer(request, rts)) {
        ask_for_fragments(request, rts, key, key_length);
        return;
    }
    if (!is_cheap(request, rts)) {
        request->receive.slice_size = request->rank->process->settings.rdma_fragment;
    } else if (rts->flags & RTS_CAN_GET) {
        get_with_help(request, rts, key, key_length);
        return;
    }
    request->receive.next_offset = 0;
    for (int i = 0; i < PIPELINE_DEPTH; i++)
        send_next_put_cts(request);
}

void slice_decline_loan(struct peer *peer, const struct rts_packet *rts)
{
    struct endpoint *endpoint = rts->flags & RTS_IS_LENT ? peer_endpoint(peer) : NULL;

    if (endpoint && endpoint->link->decline)
        endpoint->link->decline(endpoint, rts->serial);
}

void slice_start(struct request *request, const struct rts_packet *rts, const void *key,
                 size_t key_length)
{
    size_t size = request->outcome.size;

    request->stage = STAGE_MOVING;
    request->receive.send = rts->send;
    request->receive.serial = rts->serial;
    request->receive.slice_size = size;
    list_init(&request->receive.slices);
    request->receive.is_lent = (rts->flags & RTS_IS_LENT) && size == rts->size &&
                               can_transfer(request, rts) && is_cheap(request, rts);
    if (!request->receive.is_lent)
        slice_decline_loan(request->peer, rts);
    if (size < rts->size || size == 0)
        outbox_send_range(request->peer, PACKET_FIN,
                          (struct range_packet){
                              .send = rts->send, .serial = rts->serial, .length = rts->size - size},
                          NULL, &request->completion);
    if (size > 0)
        open_slices(request, rts, key, key_length);
    else
        request_end_protocol(request);
}

/* The slice with a CTS in which the range is the next to arrive. */
static struct slice *find_slice(struct peer *peer, const struct range_packet *range)
{
    struct request *request = request_find(peer, range->receive, STAGE_MOVING);

    if (!request)
        return NULL;
    LIST_FOR_EACH (node, &request->receive.slices) {
        struct slice *slice = OWNER_OF(node, struct slice, node);

        if (slice->get.holds == 0 && range->offset == slice->offset + slice->arrived &&
            range->length <= slice->length - slice->arrived)
            return slice;
    }
    return NULL;
}

/* Those for an offer name their send, and may still come after it has been taken back. */
bool slice_take_fragment(struct peer *peer, const struct range_packet *range, const void *bytes)
{
    struct slice *slice = find_slice(peer, range);

    if (!slice || (range->serial && range->serial != slice->request->receive.serial))
        return range->serial != 0;
    peer->offers.quiet_since = 0;
    data_write(&slice->request->data, range->offset, range->length, bytes);
    slice->arrived += range->length;
    if (slice->arrived == slice->length)
        close_slice(slice, PROTOCOL_FRAGMENTS);
    return true;
}

bool slice_take_filled(struct peer *peer, const struct range_packet *range)
{
    struct slice *slice = find_slice(peer, range);

    if (!slice || range->length != slice->length)
        return false;

    const struct request *request = slice->request;
    close_slice(slice, request->receive.slice_size < request->outcome.size ? PROTOCOL_RDMA_FRAGMENTS
                                                                           : PROTOCOL_PUT);
    return true;
}
