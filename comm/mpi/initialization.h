/* Starting and ending MPI. */
#ifndef COMM_MPI_INITIALIZATION_H
#define COMM_MPI_INITIALIZATION_H

#include "comm/mpi/objects.h"

/* `provided` may be NULL. */
void environment_start(struct call *call, int required, int *provided);

int environment_finish(struct call *call);

/* The thread level that a program gets. A virtual rank has no threads. */
int environment_grant_threads(struct process *process, int required);

#endif
