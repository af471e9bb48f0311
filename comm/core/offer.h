/* Within a node, a receiver does not wait for a sender that computes. What it would like the sender
 * to copy, it only offers, with a ticket in the sender's memory. Whoever takes that ends the slice.
 *
 * The second half of contiguous data is simply taken back once the first is read; see slice.c.
 * Scattered data moves much faster in fragments. So here the receiver waits for those a moment, and
 * then reads piece by piece, for as long as none comes. */
#ifndef COMM_CORE_OFFER_H
#define COMM_CORE_OFFER_H

#include "comm/core/request.h"

/* For a receive that is matched. Issuing is false if its sender must be asked in the usual way, and
 * taking back if the sender was first. */
bool offer_issue(const struct request *request, const struct rts_packet *rts);
bool offer_take_back(const struct request *request);

/* For a slice that is a whole message, whose fragments have been offered. */
void offer_watch(struct slice *slice, const struct rts_packet *rts, const void *key,
                 size_t key_length);
void offer_forget(struct slice *slice);

#endif
