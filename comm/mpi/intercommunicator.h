/* Makes an intercommunicator from two groups that have none in common. */
#ifndef COMM_MPI_INTERCOMMUNICATOR_H
#define COMM_MPI_INTERCOMMUNICATOR_H

#include "comm/mpi/bridge.h"

/* Both are NULL after an error. The first checks what the program has given the leader. */
struct communicator *intercommunicator_create(struct call *call, struct bridge bridge);
struct communicator *intercommunicator_connect(struct call *call, const struct bridge *bridge);

#endif
