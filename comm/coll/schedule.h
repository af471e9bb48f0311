/* A collective is a schedule: rounds of sends and receives, which progress starts one after the
 * other. Its blocking form only waits for the request of its non-blocking form. */
#ifndef COMM_COLL_SCHEDULE_H
#define COMM_COLL_SCHEDULE_H

#include "comm/core/request.h"

struct schedule;

struct schedule *schedule_create(struct rank *rank, struct communicator *communicator);

/* Adds a send or a receive to the present round. `member` is a rank of the communicator. */
void schedule_add(struct schedule *schedule, enum request_kind kind, int member,
                  const struct data *data);

/* What is added after this starts when all before it are complete. */
void schedule_end_round(struct schedule *schedule);

/* Returns the request, and frees the schedule when that completes. */
struct request *schedule_start(struct schedule *schedule);

/* True if any moved on. */
bool schedule_advance_all(struct rank *rank);

/* The collectives. */
struct request *barrier_start(struct rank *rank, struct communicator *communicator);

#endif
