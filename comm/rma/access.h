/* One-sided operations, at their origin. Each goes the first of these ways that is open:
 *
 *   a copy               for a put or a get, where the target's memory is mapped here
 *   the link's transfer  for a put or a get that is contiguous at both ends
 *   piece by piece       by the origin itself, under the target's guard; see piece.h
 *   packets              which the target serves whenever it is in the library
 *
 * An access is complete when it is so at both ends. */
#ifndef COMM_RMA_ACCESS_H
#define COMM_RMA_ACCESS_H

#include "comm/coll/kernels.h"
#include "comm/rma/packets.h"
#include "comm/rma/window.h"

struct access_plan {
    enum access_kind kind;
    enum operation_kind operation;
    bool is_atomic;
    struct data origin;  /* empty where nothing is sent */
    struct data result;  /* empty where nothing is fetched */
    struct data remote;  /* with its offset from the target's base for a buffer */
    struct data compare; /* of a swap */
};

/* The request may be NULL. Its protocol ends with the access. */
void access_start(struct target *target, const struct access_plan *plan, struct request *request);

/* Starts one of the kinds that have no data. */
void access_signal(struct target *target, enum access_kind kind);

/* Before any packet can come. */
void access_register_handlers(struct process *process);

#endif
