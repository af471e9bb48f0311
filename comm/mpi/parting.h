/* How a rank parts from others, so that either may end without the other losing a message or taking
 * that for a failure. */
#ifndef COMM_MPI_PARTING_H
#define COMM_MPI_PARTING_H

#include "comm/mpi/objects.h"

void parting_register_handlers(struct process *process);

/* Waits until no request is under way that `matters`. Those with a lost foreigner never do. */
typedef bool request_filter(const struct request *request, const void *context);
void parting_settle(struct rank *rank, request_filter *matters, const void *context);

bool parting_is_send(const struct request *request);

/* MPI_Comm_disconnect. */
void parting_disconnect(struct call *call);

/* Before the links close: tells the foreigners that are still tied to us, and waits until each has
 * answered or ended. */
void parting_leave_all(struct rank *rank);

#endif
