/* The packets that ranks exchange.
 *
 *   eager        EAGER carries the whole message. CREDIT says that its bytes no longer take room.
 *   synchronous  the same in an OFFER, which the receiver SETTLEs when it is matched.
 *   rendezvous   OFFER announces the message. The receiver then divides it into slices. It gets a
 *                slice itself and SETTLEs it; or it GRANTs it, and the sender fills it with
 * FRAGMENTs, or by a put, and says that it is FILLED. What a short buffer cuts off is SETTLEd.
 *   cancelling   WITHDRAW takes back an offer that is not matched yet, and WITHDRAWN confirms it.
 *   one-sided    an ACCESS to a window gets an ANSWER; see rma/packets.h.
 *
 * Requests are named by their index. Only EAGER, OFFER and ACCESS depend on their order. */
#ifndef COMM_CORE_WIRE_H
#define COMM_CORE_WIRE_H

#include "comm/link/link.h"

enum packet_kind {
    PACKET_EAGER = 1,
    PACKET_OFFER,
    PACKET_SETTLE,
    PACKET_GRANT,
    PACKET_FRAGMENT,
    PACKET_FILLED,
    PACKET_CREDIT,
    PACKET_WITHDRAW,
    PACKET_WITHDRAWN,
    PACKET_ACCESS,
    PACKET_ANSWER,
};

/* Ranks of the world. */
struct header {
    uint32_t kind;
    int32_t destination;
    int32_t source;
};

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

enum offer_flags {
    OFFER_HAS_PAYLOAD = 1, /* it follows */
    OFFER_CAN_GET = 2,     /* the key to the sender's memory follows */
    OFFER_CAN_PUT = 4,
    OFFER_IS_CHEAP = 8, /* for the sender to register whole */
};

struct offer_packet {
    struct eager_packet envelope;
    uint32_t send;
    uint32_t flags;
    uint64_t size;
    uint64_t address;
};

/* All other kinds. A GRANT with an address is followed by its key, and a FRAGMENT by its bytes. */
struct range_packet {
    struct header header;
    uint32_t send;
    uint64_t receive;
    uint64_t offset;
    uint64_t length;
    uint64_t address;
};

/* The handler of every link. A packet that breaks the protocol ends the job. */
void wire_deliver(struct link_host *host, struct link *link, unsigned source, const void *packet,
                  size_t length);

#endif
