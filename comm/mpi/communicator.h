/* A communicator's handle and name, and the questions about it. */
#ifndef COMM_MPI_COMMUNICATOR_H
#define COMM_MPI_COMMUNICATOR_H

#include "comm/mpi/objects.h"

void communicator_free(struct call *call, struct communicator *communicator);
int communicator_compare(struct rank *rank, const struct communicator *first,
                         const struct communicator *second);

/* The info may be NULL. */
void communicator_take_hints(struct communicator *communicator, const struct info *info);
struct info *communicator_list_hints(struct rank *rank, const struct communicator *communicator);

#endif
