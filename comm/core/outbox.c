#include "comm/core/outbox.h"

#include <stdlib.h>

/* Credits bound the bytes of a peer's parcels, but not those that are empty. */
enum {
    MOST_PARCELS = 1 << 20
};

struct queued_packet {
    struct outgoing outgoing;
    struct completion *completion;
    size_t length;
    char bytes[];
};

void *outbox_reserve_pressed(struct peer *peer, size_t length)
{
    struct endpoint *endpoint = peer->endpoint;
    void *room = endpoint->commits_at_once ? endpoint->link->reserve(endpoint, length) : NULL;

    if (room || !endpoint->link->entrust)
        return room;
    peer->parcel = process_allocate(peer->rank->process, sizeof *peer->parcel + length);
    peer->parcel->length = length;
    return peer->parcel->bytes;
}

void outbox_append(struct peer *peer, struct outgoing *outgoing)
{
    if (list_is_empty(&peer->outbox)) {
        peer->backlog = (struct progress_hook){.advance = outbox_flush, .polls = true};
        peer->backlog_since = 0;
        progress_add_hook(peer->rank, &peer->backlog);
    }
    list_append(&peer->outbox, &outgoing->node);
    rank_wake(peer->rank);
}

void outbox_remove(struct peer *peer, struct outgoing *outgoing)
{
    list_remove(&outgoing->node);
    if (list_is_empty(&peer->outbox))
        progress_remove_hook(&peer->backlog);
}

bool outbox_try_data(struct peer *peer, const void *head, size_t head_length,
                     const struct data *data, size_t offset, size_t length, bool may_wait,
                     struct completion *completion)
{
    struct endpoint *endpoint = peer->endpoint;
    bool copies = !data->contiguous || !endpoint->most_to_copy ||
                  length <= endpoint->most_to_copy || peer->is_pressed ||
                  !(may_wait || endpoint->is_clear);
    char *packet = outbox_reserve(peer, head_length + (copies ? length : 0));

    if (!packet)
        return false;
    memcpy(packet, head, head_length);
    if (copies) {
        data_read(data, offset, length, packet + head_length);
        outbox_commit(peer, completion);
    } else {
        endpoint->link->commit_with(endpoint, data->contiguous + offset, length, completion);
        peer->rank->packets_sent++;
    }
    return true;
}

static bool try_send_packet(struct outgoing *outgoing, struct peer *peer)
{
    struct queued_packet *queued = OWNER_OF(outgoing, struct queued_packet, outgoing);
    char *packet = outbox_reserve(peer, queued->length);

    if (!packet)
        return false;
    memcpy(packet, queued->bytes, queued->length);
    outbox_commit(peer, queued->completion);
    completion_release(queued->completion);
    free(queued);
    return true;
}

static char *queue_packet(struct peer *peer, size_t length, struct completion *completion)
{
    struct queued_packet *queued = process_allocate(peer->rank->process, sizeof *queued + length);

    *queued = (struct queued_packet){
        .outgoing = {.try_send = try_send_packet, .is_allocated = true},
        .completion = completion,
        .length = length,
    };
    completion_hold(completion);
    outbox_append(peer, &queued->outgoing);
    return queued->bytes;
}

void outbox_send(struct peer *peer, const void *head, size_t head_length, const void *tail,
                 size_t tail_length, struct completion *completion)
{
    char *reserved = outbox_reserve(peer, head_length + tail_length);
    char *packet = reserved ? reserved : queue_packet(peer, head_length + tail_length, completion);

    memcpy(packet, head, head_length);
    if (tail_length > 0)
        memcpy(packet + head_length, tail, tail_length);
    if (reserved)
        outbox_commit(peer, completion);
}

void outbox_send_range(struct peer *peer, enum packet_kind kind, struct range_packet range,
                       const struct region *region, struct completion *completion)
{
    range.header = outbox_header(peer, kind);
    outbox_send(peer, &range, sizeof range, region ? region->key : NULL,
                region ? region->key_length : 0, completion);
}

void outbox_press_range(struct peer *peer, enum packet_kind kind, struct range_packet range)
{
    peer->is_pressed = true;
    outbox_send_range(peer, kind, range, NULL, NULL);
    peer->is_pressed = false;
}

/* An item leaves the list before it is tried, since success may free it. */
static bool try_item(struct peer *peer, struct outgoing *item)
{
    struct list *next = item->node.next;

    list_remove(&item->node);
    if (item->try_send(item, peer))
        return true;
    list_append(next, &item->node);
    return false;
}

static bool press(struct peer *peer)
{
    bool progressed = false;

    peer->is_pressed = true;
    for (struct list *node = peer->outbox.next, *next;
         node != &peer->outbox && peer->endpoint->parcel_count < MOST_PARCELS; node = next) {
        struct outgoing *item = OWNER_OF(node, struct outgoing, node);

        next = node->next;
        if (try_item(peer, item))
            progressed = true;
        else if (!item->may_be_overtaken)
            break;
    }
    peer->is_pressed = false;
    return progressed;
}

static bool is_stalled(struct peer *peer)
{
    if (!peer->endpoint)
        return false;
    if (peer->endpoint->parcel_count > 0)
        return true;
    if (!peer->backlog_since)
        peer->backlog_since = process_now();
    return process_now() - peer->backlog_since > LINK_PATIENCE_NANOSECONDS;
}

bool outbox_flush(struct progress_hook *backlog)
{
    struct peer *peer = OWNER_OF(backlog, struct peer, backlog);
    unsigned long long packets_before = peer->rank->packets_sent;
    bool progressed = false;

    while (!list_is_empty(&peer->outbox) &&
           try_item(peer, OWNER_OF(peer->outbox.next, struct outgoing, node)))
        progressed = true;
    progressed |= peer->rank->packets_sent != packets_before;
    if (progressed)
        peer->backlog_since = 0;
    else if (is_stalled(peer))
        progressed = press(peer);
    if (list_is_empty(&peer->outbox))
        progress_remove_hook(backlog);
    return progressed;
}

void outbox_discard(struct peer *peer)
{
    while (!list_is_empty(&peer->outbox)) {
        struct outgoing *first = OWNER_OF(list_take_first(&peer->outbox), struct outgoing, node);

        if (first->is_allocated)
            free(first);
    }
}
