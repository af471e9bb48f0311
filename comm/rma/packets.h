/* The packets of one-sided communication. An ACCESS says all that its target must know, is carried
 * out as it arrives, and gets an ANSWER. So accumulates keep their order. */
#ifndef COMM_RMA_PACKETS_H
#define COMM_RMA_PACKETS_H

#include "comm/core/rank.h"

enum access_kind {
    ACCESS_UPDATE, /* a put is one with OPERATION_REPLACE */
    ACCESS_FETCH,  /* the same, answered with the old bytes; a get is one with OPERATION_NONE */
    ACCESS_SWAP,   /* brings new bytes, and then those that the old must equal */
    ACCESS_LOCK_SHARED, /* a lock is answered when it is granted */
    ACCESS_LOCK_EXCLUSIVE,
    ACCESS_UNLOCK,
    ACCESS_POST,
    ACCESS_COMPLETE,
};

enum {
    ACCESS_MOST_BYTES = 16384,
    ACCESS_MOST_RUNS = 512
};

/* Its runs follow, as offsets from the window's base; and then any bytes. */
struct access_packet {
    struct header header;
    uint32_t access;
    uint32_t window;
    int32_t member; /* the origin */
    uint8_t kind;
    uint8_t operation;
    uint8_t number;
    uint32_t run_count;
    uint64_t offset; /* in the whole access */
    uint64_t length; /* the last run may go on beyond it */
};

/* Any fetched bytes follow. */
struct answer_packet {
    struct header header;
    uint32_t access;
    uint64_t offset;
    uint64_t is_refused;
};

/* serve.c */
packet_handler window_take_access;

#endif
