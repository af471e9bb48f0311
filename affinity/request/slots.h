/* The slots of a line in a rankfile, in logical numbers: "1:0-2", "0:*;1:0,2", "4-7" or "S1". */
#ifndef AFFINITY_REQUEST_SLOTS_H
#define AFFINITY_REQUEST_SLOTS_H

#include "common/error.h"

struct slot_range {
    bool is_given; /* false for "*", and for a part that is left out */
    unsigned first;
    unsigned last;
};

/* Cores are numbered within each of the sockets if those are given, and else across the node. */
struct slot {
    struct slot_range sockets;
    struct slot_range cores;
};

typedef bool slot_visitor(const struct slot *slot, void *context, struct error *error);

/* Calls `visit`, unless it is NULL, for each slot until one fails. */
bool slots_read(const char *text, slot_visitor *visit, void *context, struct error *error);

#endif
