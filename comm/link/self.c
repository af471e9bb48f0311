/* The link from a process to itself: a queue, and memcpy. */
#include "comm/link/link.h"

#include "common/list.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_QUEUED_BYTES = 8 * LINK_MOST_PACKET
};

struct packet {
    struct list node;
    size_t length;
    uint64_t bytes[];
};

struct self_link {
    struct link link;
    struct endpoint endpoint;
    struct list packets;
    size_t queued_bytes;
};

static struct endpoint *self_connect(struct link *link, unsigned process, const void *card,
                                     size_t card_length, struct error *error)
{
    (void)process;
    (void)card;
    (void)card_length;
    (void)error;
    return &((struct self_link *)link)->endpoint;
}

static void *self_reserve(struct endpoint *endpoint, size_t length)
{
    struct self_link *self = (struct self_link *)endpoint->link;

    if (self->queued_bytes > MOST_QUEUED_BYTES)
        return NULL;

    struct packet *packet = malloc(sizeof *packet + length);
    if (!packet)
        return NULL;
    packet->length = length;
    self->queued_bytes += length;
    list_append(&self->packets, &packet->node);
    return packet->bytes;
}

/* Nothing can poll between reserving and this. */
static void self_commit(struct endpoint *endpoint, struct completion *completion)
{
    (void)endpoint;
    (void)completion;
}

static bool self_transfer(struct endpoint *endpoint, const struct transfer *transfer,
                          struct completion *completion)
{
    void *remote =
        (void *)(uintptr_t)transfer->remote_address; /* NOLINT(performance-no-int-to-ptr) */

    (void)endpoint;
    (void)completion;
    if (transfer->is_put)
        memmove(remote, transfer->local, transfer->length);
    else
        memmove(transfer->local, remote, transfer->length);
    return true;
}

static bool self_poll(struct link *link)
{
    struct self_link *self = (struct self_link *)link;
    bool delivered = !list_is_empty(&self->packets);

    while (!list_is_empty(&self->packets)) {
        struct packet *packet = OWNER_OF(list_take_first(&self->packets), struct packet, node);

        link->host->deliver(link->host, link, link->host->process, packet->bytes, packet->length);
        self->queued_bytes -= packet->length;
        free(packet);
    }
    return delivered;
}

static void self_close(struct link *link)
{
    struct self_link *self = (struct self_link *)link;

    while (!list_is_empty(&self->packets))
        free(OWNER_OF(list_take_first(&self->packets), struct packet, node));
    free(self);
}

struct link *self_link_open(struct link_host *host, struct error *error)
{
    struct self_link *self = calloc(1, sizeof *self);

    if (!self) {
        error_no_memory(error);
        return NULL;
    }
    self->link = (struct link){
        .kind = LINK_SELF,
        .host = host,
        .connect = self_connect,
        .reserve = self_reserve,
        .commit = self_commit,
        .transfer = self_transfer,
        .poll = self_poll,
        .close = self_close,
    };
    self->endpoint = endpoint_usual(&self->link, host->process);
    self->endpoint.commits_at_once = true;
    list_init(&self->packets);
    return &self->link;
}
