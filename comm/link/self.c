/* The link from a process to itself: a queue, and memcpy. */
#include "comm/link/link.h"

#include <stdlib.h>
#include <string.h>

enum {
    QUEUE_WORDS = LINK_MOST_PACKET /* so eight such packets fit, or nearly */
};

/* Each packet follows a word with its length. A poll empties the queue, so it never wraps. */
struct self_link {
    struct link link;
    struct endpoint endpoint;
    size_t used_words;
    uint64_t words[];
};

static size_t count_words(size_t length)
{
    return 1 + (length + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

static struct endpoint *self_connect(struct link *link, unsigned process, const void *address,
                                     size_t address_length, struct error *error)
{
    (void)process;
    (void)address;
    (void)address_length;
    (void)error;
    return &((struct self_link *)link)->endpoint;
}

static void *self_reserve(struct endpoint *endpoint, size_t length)
{
    struct self_link *self = (struct self_link *)endpoint->link;
    uint64_t *packet = &self->words[self->used_words];

    if (self->used_words + count_words(length) > QUEUE_WORDS)
        return NULL;
    endpoint->is_clear = false;
    self->used_words += count_words(length);
    packet[0] = length;
    return &packet[1];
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

    if (self->used_words == 0)
        return false;
    for (size_t at = 0; at < self->used_words; at += count_words(self->words[at]))
        link->host->deliver(link->host, link, link->host->process, &self->words[at + 1],
                            self->words[at]);
    self->used_words = 0;
    self->endpoint.is_clear = true;
    return true;
}

static void self_close(struct link *link)
{
    free(link);
}

struct link *self_link_open(struct link_host *host, struct error *error)
{
    struct self_link *self = malloc(sizeof *self + QUEUE_WORDS * sizeof *self->words);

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
    self->endpoint.commits_at_once = self->endpoint.is_clear = true;
    self->used_words = 0;
    return &self->link;
}
