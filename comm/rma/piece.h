/* An access goes in pieces. Its target carries out one that comes as a packet. Where the origin can
 * reach the target's memory, it does just the same itself. */
#ifndef COMM_RMA_PIECE_H
#define COMM_RMA_PIECE_H

#include "comm/rma/packets.h"
#include "comm/rma/window.h"

/* As at the start of a packet. */
struct piece {
    struct access_packet head;
    struct run runs[ACCESS_MOST_RUNS];
};

enum piece_outcome {
    PIECE_DONE,
    PIECE_REFUSED, /* it lies outside the target's memory */
    PIECE_OUT_OF_REACH,
};

/* For a target whose control is in reach. `bytes` are those that would follow the runs in a packet.
 * `old` has room for ACCESS_MOST_BYTES, and gets those that are fetched. */
enum piece_outcome piece_carry_out(struct target *target, const struct piece *piece,
                                   const char *bytes, char *old);

/* The same for one that has come to our own member, as a packet. It makes no progress. */
enum piece_outcome piece_serve(struct window *window, const struct piece *piece, const char *bytes,
                               char *old);

#endif
