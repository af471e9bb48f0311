#include "comm/core/outbox.h"

#include <stdlib.h>

struct queued_packet {
    struct outgoing outgoing;
    struct completion *completion;
    size_t length;
    char bytes[];
};

void outbox_append(struct peer *peer, struct outgoing *outgoing)
{
    if (list_is_empty(&peer->outbox)) {
        peer->backlog = (struct progress_hook){.advance = outbox_flush, .polls = true};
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
                     const struct data *data, size_t offset, size_t length,
                     struct completion *completion)
{
    struct endpoint *endpoint = peer->endpoint;
    bool copies = !data->contiguous || !endpoint->most_to_copy || length <= endpoint->most_to_copy;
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

/* An item leaves the list before it is tried, since success may free it. */
bool outbox_flush(struct progress_hook *backlog)
{
    struct peer *peer = OWNER_OF(backlog, struct peer, backlog);
    bool progressed = false;

    while (!list_is_empty(&peer->outbox)) {
        struct outgoing *first = OWNER_OF(list_take_first(&peer->outbox), struct outgoing, node);

        if (!first->try_send(first, peer)) {
            list_append(peer->outbox.next, &first->node);
            return progressed;
        }
        progressed = true;
    }
    progress_remove_hook(&peer->backlog);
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
