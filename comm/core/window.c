/* The receiver's side of a rendezvous. It divides the message into windows:
 *
 *   scattered data at either end   one window, which the sender fills with fragments
 *   the sender's memory is open    one get; within a node, a get and a put of half each, so that
 *                                  both CPUs copy
 *   both can register cheaply      one put
 *   otherwise                      a pipeline of puts: the next windows are registered while the
 *                                  first ones move
 *
 * Whatever cannot be registered or transferred falls back to fragments. */
#include "comm/core/outbox.h"
#include "comm/core/protocol.h"

#include <stdlib.h>

enum {
    PIPELINE_DEPTH = 4,
    LEAST_SIZE_TO_HALVE = 32768
};

struct window {
    struct list node;
    struct request *request;
    size_t offset;
    size_t length;
    size_t arrived; /* in fragments */
    struct lease lease;
    struct completion get;
};

static struct range_packet range_of(const struct window *window)
{
    return (struct range_packet){
        .send = window->request->receive.send,
        .receive = window->request->index,
        .offset = window->offset,
        .length = window->length,
    };
}

static struct window *add_window(struct request *request, size_t offset, size_t length)
{
    struct window *window = process_allocate(request->rank->process, sizeof *window);

    *window = (struct window){.request = request, .offset = offset, .length = length};
    list_append(&request->receive.windows, &window->node);
    return window;
}

static bool lease_window(struct window *window)
{
    struct request *request = window->request;

    return memory_lease(request->rank->process, request->peer->endpoint->link,
                        request->data.contiguous + window->offset, window->length, &window->lease);
}

static void grant(struct window *window, bool by_put)
{
    struct request *request = window->request;
    struct range_packet range = range_of(window);

    by_put = by_put && lease_window(window);
    if (by_put)
        range.address = (uintptr_t)(request->data.contiguous + window->offset);
    outbox_send_range(request->peer, PACKET_GRANT, range, by_put ? &window->lease.region : NULL,
                      &request->completion);
}

/* False if all bytes are in windows already. */
static bool grant_next_put(struct request *request)
{
    size_t offset = request->receive.next_offset;
    size_t left = request->outcome.size - offset;
    size_t length = left < request->receive.window_size ? left : request->receive.window_size;

    if (left == 0)
        return false;
    request->receive.next_offset += length;
    grant(add_window(request, offset, length), true);
    return true;
}

static void close_window(struct window *window, enum protocol protocol)
{
    struct request *request = window->request;

    peer_count(request->peer, protocol, window->length);
    memory_return(&window->lease);
    list_remove(&window->node);
    free(window);
    if (!grant_next_put(request) && list_is_empty(&request->receive.windows))
        request_end_protocol(request);
}

static void finish_get(struct completion *completion)
{
    struct window *window = OWNER_OF(completion, struct window, get);

    outbox_send_range(window->request->peer, PACKET_SETTLE, range_of(window), NULL,
                      &window->request->completion);
    close_window(window, PROTOCOL_GET);
}

static void get(struct window *window, const struct offer_packet *offer, const void *key,
                size_t key_length)
{
    struct endpoint *endpoint = window->request->peer->endpoint;
    struct transfer transfer = {
        .local = window->request->data.contiguous + window->offset,
        .local_region = &window->lease.region,
        .length = window->length,
        .remote_address = offer->address + window->offset,
        .remote_key = key,
        .remote_key_length = key_length,
    };

    window->get = (struct completion){1, finish_get};
    if (lease_window(window) && endpoint->link->transfer(endpoint, &transfer, &window->get)) {
        completion_release(&window->get);
    } else {
        window->get.holds = 0;
        grant(window, false);
    }
}

static void open_windows(struct request *request, const struct offer_packet *offer, const void *key,
                         size_t key_length)
{
    struct process *process = request->rank->process;
    const struct endpoint *endpoint = peer_endpoint(request->peer);
    size_t size = request->outcome.size;

    request->receive.next_offset = size;
    if (!(offer->flags & OFFER_CAN_PUT) || !request->data.contiguous || !endpoint ||
        !endpoint->can_transfer || endpoint->link->kind != request->peer->arrives_by) {
        grant(add_window(request, 0, size), false);
        return;
    }

    bool is_cheap = (offer->flags & OFFER_IS_CHEAP) &&
                    memory_is_cheap(process, endpoint->link, request->data.contiguous, size);
    request->receive.window_size = is_cheap ? size : process->settings.rdma_fragment;
    if (is_cheap && (offer->flags & OFFER_CAN_GET)) {
        bool halves = endpoint->link->kind == LINK_SHM && size >= LEAST_SIZE_TO_HALVE &&
                      process->settings.rendezvous == RENDEZVOUS_AUTO;
        struct window *own_part = add_window(request, 0, halves ? size / 2 : size);

        request->receive.next_offset = own_part->length;
        grant_next_put(request);
        get(own_part, offer, key, key_length);
        return;
    }
    request->receive.next_offset = 0;
    for (int i = 0; i < PIPELINE_DEPTH; i++)
        grant_next_put(request);
}

void window_start(struct request *request, const struct offer_packet *offer, const void *key,
                  size_t key_length)
{
    size_t size = request->outcome.size;

    request->stage = STAGE_MOVING;
    request->receive.send = offer->send;
    request->receive.window_size = size;
    list_init(&request->receive.windows);
    if (size < offer->size || size == 0)
        outbox_send_range(request->peer, PACKET_SETTLE,
                          (struct range_packet){.send = offer->send, .length = offer->size - size},
                          NULL, &request->completion);
    if (size > 0)
        open_windows(request, offer, key, key_length);
    else
        request_end_protocol(request);
}

/* The granted window in which the range is the next to arrive. */
static struct window *find_window(struct peer *peer, const struct range_packet *range)
{
    struct request *request = request_find(peer, range->receive, STAGE_MOVING);

    if (!request)
        return NULL;
    LIST_FOR_EACH (node, &request->receive.windows) {
        struct window *window = OWNER_OF(node, struct window, node);

        if (window->get.holds == 0 && range->offset == window->offset + window->arrived &&
            range->length <= window->length - window->arrived)
            return window;
    }
    return NULL;
}

bool window_take_fragment(struct peer *peer, const struct range_packet *range, const void *bytes)
{
    struct window *window = find_window(peer, range);

    if (!window)
        return false;
    data_write(&window->request->data, range->offset, range->length, bytes);
    window->arrived += range->length;
    if (window->arrived == window->length)
        close_window(window, PROTOCOL_FRAGMENTS);
    return true;
}

bool window_take_filled(struct peer *peer, const struct range_packet *range)
{
    struct window *window = find_window(peer, range);

    if (!window || range->length != window->length)
        return false;

    const struct request *request = window->request;
    close_window(window, request->receive.window_size < request->outcome.size
                             ? PROTOCOL_RDMA_FRAGMENTS
                             : PROTOCOL_PUT);
    return true;
}
