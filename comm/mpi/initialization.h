/* Starting and ending MPI. */
#ifndef COMM_MPI_INITIALIZATION_H
#define COMM_MPI_INITIALIZATION_H

#include "comm/mpi/objects.h"

/* `provided` may be NULL. */
void environment_start(struct call *call, int required, int *provided);

int environment_finish(struct call *call);

#endif
