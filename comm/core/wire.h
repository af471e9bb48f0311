/* The packets that ranks exchange. RTS is "ready to send", CTS "clear to send", FIN "finished".
 *
 *   eager        EAGER carries the whole message. CREDIT says that its bytes no longer take room.
 *   synchronous  An RTS carries the whole message. The receiver answers FIN once it is matched.
 *   rendezvous   An RTS announces the message, which the receiver divides into slices. It either
 *                gets a slice itself and answers FIN, or asks for it with a CTS. The sender then
 *                sends FRAGMENTs, or puts the slice and says FILLED. A FIN also covers what a
 *                short buffer cuts off.
 *   offering     Within a node, a sender that may have left MPI gets an OFFER in place of a CTS.
 *                If it does not come, the receiver takes that back; see offer.h.
 *   starving     A short message without credit is announced by an RTS too. Once the receiver has
 *                room for it, it asks with a FETCH, which is a CTS into a buffer of its own.
 *   cancelling   DROP, WITHDRAW and HOLD take back an RTS that is not matched yet; see cancel.c.
 *   one-sided    An ACCESS to a window gets an ANSWER. The core only passes these to their
 *                handlers.
 *   waking       WAKE says nothing, and only ends the sleep of a rank that waits at a board.
 *   parting      A process that ends says GOODBYE to those of other jobs, and waits for
 *                GOODBYE_HEARD.
 *
 * Requests are named by their index, and a send also by the serial number of its RTS, since its
 * index may be in use again while a copy goes on in its place. Only EAGER, RTS and ACCESS depend on
 * their order. */
#ifndef COMM_CORE_WIRE_H
#define COMM_CORE_WIRE_H

#include "comm/link/link.h"

enum packet_kind {
    PACKET_EAGER = 1,
    PACKET_RTS,
    PACKET_FIN,
    PACKET_CTS,
    PACKET_FRAGMENT,
    PACKET_FILLED,
    PACKET_CREDIT,
    PACKET_WITHDRAW,
    PACKET_WITHDRAWN,
    PACKET_ACCESS,
    PACKET_ANSWER,
    PACKET_FETCH,
    PACKET_HOLD,
    PACKET_HELD,
    PACKET_KEEP,
    PACKET_DROP,
    PACKET_GOODBYE,
    PACKET_GOODBYE_HEARD,
    PACKET_OFFER,
    PACKET_WAKE,
    PACKET_KIND_COUNT
};

/* World ranks, as the receiver numbers them. */
struct header {
    uint32_t kind;
    int32_t destination;
    int32_t source;
};

/* A context is made of its founder's world rank and the founder's count. So one rank can choose it
 * alone, none is ever used twice, and none runs out. An offset in its lowest bits keeps these
 * kinds of traffic apart: */
enum context_offset {
    CONTEXT_POINT_TO_POINT,
    CONTEXT_COLLECTIVES,
    CONTEXT_CREATION,    /* for making a communicator without some of this one's members */
    CONTEXT_PARTITIONED, /* for matching partitioned sends with their receives */
    CONTEXT_STRIDE = 4
};

/* This bit marks the contexts of MPI-IO, whose traffic is not the program's own. */
#define CONTEXT_OF_FILE (UINT64_C(1) << 39)

/* Where no world rank is unique, contexts start from a digest or a random number. Their highest bit
 * keeps them from all others. */
static inline uint64_t context_from_digest(uint64_t digest)
{
    return UINT64_C(1) << 63 | ((digest >> 4) * CONTEXT_STRIDE & ~CONTEXT_OF_FILE);
}

struct match_key {
    uint64_t context;
    int32_t source; /* in the communicator */
    int32_t tag;
};

/* The payload follows. */
struct eager_packet {
    struct header header;
    struct match_key key;
};

enum rts_flags {
    RTS_HAS_PAYLOAD = 1, /* it follows */
    RTS_CAN_GET = 2,     /* the key to the sender's memory follows */
    RTS_CAN_PUT = 4,
    RTS_IS_CHEAP = 8, /* for the sender to register whole */
    RTS_IS_STARVED = 16,
    RTS_HAS_TICKET = 32,  /* see ticket.h */
    RTS_MAY_LEAVE = 64,   /* the sender need not be in MPI until it is over */
    RTS_CAN_GATHER = 128, /* the data is scattered, and the address of its type follows */
    RTS_IS_LENT = 256,    /* see lend() in link.h; the loan has the serial number */
};

struct rts_packet {
    struct eager_packet envelope;
    uint32_t send;
    uint32_t serial;
    uint32_t flags;
    uint64_t size;
    uint64_t address;
};

/* All other kinds. A CTS with an address is followed by its key, and a FRAGMENT by its bytes. */
struct range_packet {
    struct header header;
    uint32_t send;
    uint32_t serial;
    uint32_t receive;
    uint64_t offset;
    uint64_t length;
    uint64_t address;
};

#endif
