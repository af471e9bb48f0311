/* Short packets by RDMA write, which spares the receiving device a queue entry and a completion.
 *
 * A process has a few rings, which it polls, and offers each to one of the peers that send it most.
 * When all are taken, it revokes that of a peer which has become much less busy than another. A
 * writer whose ring is full sends an active message. The packets' numbers keep both in order. */
#ifndef COMM_LINK_UCX_RINGS_H
#define COMM_LINK_UCX_RINGS_H

#include "comm/link/link.h"
#include "comm/link/ucx_library.h"

struct notice;
struct ucx_link;
struct ucx_operation;
struct ucx_peer;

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

/* For each send to a peer whose ring we have. One that is admitted is put, and not sent. */
bool ring_writer_admits(const struct ucx_operation *send);
ucs_status_ptr_t ring_writer_put(struct ucx_operation *send, const ucp_request_param_t *parameters);

/* Before its connection goes. */
void ring_writer_disconnect(struct ucx_peer *peer);

void rings_note_short_packet(struct ucx_peer *peer);

/* False if it makes no sense. */
bool rings_take_notice(struct ucx_peer *peer, const struct notice *notice, const void *key,
                       size_t key_length);

/* True if anything has come. */
bool rings_poll(struct ucx_link *ucx);
bool rings_have_packet(const struct ucx_link *ucx);

void rings_close(struct ucx_link *ucx);

#endif
