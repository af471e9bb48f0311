/* Probes, and receiving what a matched probe has taken. */
#ifndef COMM_MPI_PROBE_H
#define COMM_MPI_PROBE_H

#include "comm/mpi/entry.h"

/* Whether there is a message. `handle` is NULL for a probe that leaves it. */
bool probe_look(struct call *call, const struct address *address, enum patience patience,
                MPI_Message *handle, MPI_Status *status);

bool call_check_message(struct call *call, const MPI_Message *handle);

/* Starts the receive, for a handle that has been checked. */
struct request *probe_receive(struct call *call, const struct data *data, MPI_Message *handle);

#endif
