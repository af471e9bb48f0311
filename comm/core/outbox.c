#include "comm/core/outbox.h"

#include <stdlib.h>

struct queued_range {
    struct outgoing outgoing;
    struct completion *completion;
    struct range_packet range;
    size_t key_length;
    char key[];
};

void outbox_append(struct peer *peer, struct outgoing *outgoing)
{
    if (list_is_empty(&peer->outbox))
        list_append(&peer->rank->backlogged_peers, &peer->backlog_node);
    list_append(&peer->outbox, &outgoing->node);
}

void outbox_remove(struct peer *peer, struct outgoing *outgoing)
{
    list_remove(&outgoing->node);
    if (list_is_empty(&peer->outbox))
        list_remove(&peer->backlog_node);
}

static bool write_range(struct peer *peer, const struct range_packet *range, const void *key,
                        size_t key_length, struct completion *completion)
{
    char *packet = outbox_reserve(peer, sizeof *range + key_length);

    if (!packet)
        return false;
    memcpy(packet, range, sizeof *range);
    if (key_length > 0)
        memcpy(packet + sizeof *range, key, key_length);
    outbox_commit(peer, completion);
    return true;
}

static bool try_send_range(struct outgoing *outgoing, struct peer *peer)
{
    struct queued_range *queued = OWNER_OF(outgoing, struct queued_range, outgoing);

    if (!write_range(peer, &queued->range, queued->key, queued->key_length, queued->completion))
        return false;
    completion_release(queued->completion);
    free(queued);
    return true;
}

/* These packets may overtake the outbox, which keeps a long message from delaying them. */
void outbox_send_range(struct peer *peer, enum packet_kind kind, struct range_packet range,
                       const struct region *region, struct completion *completion)
{
    size_t key_length = region ? region->key_length : 0;

    range.header = outbox_header(peer, kind);
    if (write_range(peer, &range, region ? region->key : NULL, key_length, completion))
        return;

    struct queued_range *queued =
        process_allocate(peer->rank->process, sizeof *queued + key_length);
    *queued = (struct queued_range){
        .outgoing = {.try_send = try_send_range, .is_allocated = true},
        .completion = completion,
        .range = range,
        .key_length = key_length,
    };
    if (key_length > 0)
        memcpy(queued->key, region->key, key_length);
    completion_hold(completion);
    outbox_append(peer, &queued->outgoing);
}

/* An item leaves the list before it is tried, since success may free it. */
static bool flush(struct peer *peer)
{
    bool progressed = false;

    while (!list_is_empty(&peer->outbox)) {
        struct outgoing *first = OWNER_OF(list_take_first(&peer->outbox), struct outgoing, node);

        if (!first->try_send(first, peer)) {
            list_append(peer->outbox.next, &first->node);
            return progressed;
        }
        progressed = true;
    }
    list_remove(&peer->backlog_node);
    return progressed;
}

bool outbox_flush_all(struct rank *rank)
{
    bool progressed = false;

    for (struct list *node = rank->backlogged_peers.next, *next; node != &rank->backlogged_peers;
         node = next) {
        next = node->next;
        progressed |= flush(OWNER_OF(node, struct peer, backlog_node));
    }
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
