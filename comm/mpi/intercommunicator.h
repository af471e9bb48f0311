/* Makes an intercommunicator from two groups that have none in common. */
#ifndef COMM_MPI_INTERCOMMUNICATOR_H
#define COMM_MPI_INTERCOMMUNICATOR_H

#include "comm/mpi/objects.h"

/* How two groups talk before they have a communicator. Only the leader knows the last three. */
struct bridge {
    int leader;
    struct communicator *communicator;
    int remote_leader;
    int tag;
};

/* NULL after an error. */
struct communicator *intercommunicator_create(struct call *call, struct bridge bridge);

#endif
