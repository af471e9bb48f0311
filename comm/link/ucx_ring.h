/* Short packets by RDMA write, which spares the receiving device a queue entry and a completion.
 *
 * A process has a few rings, which it polls, and offers each to one of the peers that send it most.
 * When all are taken, it revokes that of a peer which has become much less busy than another. A
 * writer whose ring is full sends an active message. The packets' numbers keep both in order. */
#ifndef COMM_LINK_UCX_RING_H
#define COMM_LINK_UCX_RING_H

#include "comm/link/link.h"
#include "comm/link/ucx_library.h"

/* A device may write the bytes in any order, so a packet is whole only when its digest is right. */
struct ring_head {
    uint64_t digest;
    uint32_t count; /* of the packets in this ring, with this one */
    uint32_t length;
};

enum {
    RING_SLOTS = 32,
    RING_MOST_BYTES = 256 - sizeof(struct ring_head) /* with the prefix */
};

struct ring_slot {
    struct ring_head head;
    uint64_t words[RING_MOST_BYTES / sizeof(uint64_t)];
};

static inline size_t ring_count_words(size_t length)
{
    return (length + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

static inline uint64_t ring_find_digest(const struct ring_head *head, const uint64_t *words)
{
    uint64_t digest = (uint64_t)head->count << 32 | head->length;

    for (size_t i = 0; i < ring_count_words(head->length); i++) {
        digest = (digest ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
        digest ^= digest >> 32;
    }
    return digest;
}

/* All three start as zeroes. This is for a peer's ring that we have. */
struct ring_writer {
    uint64_t address; /* 0 if we have none */
    void *key;
    ucp_rkey_h unpacked_key; /* for the present connection; NULL until used */
    uint32_t written;
    uint32_t consumed;   /* as far as we know */
    long long last_time; /* of any packet to that peer */
};

/* For a peer that sends to us. */
struct ring_reader {
    struct ring *ring; /* or NULL */
    unsigned score;    /* its short packets, halved in each period */
    unsigned period;
};

struct rings {
    struct ring *all; /* NULL until one is offered */
    struct region region;
    unsigned used; /* none after so many has been */
    unsigned long long short_packets;
    bool has_failed;
};

#endif
