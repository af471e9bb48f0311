/* Starting and ending MPI. It is active from MPI_Init to MPI_Finalize, and while a session is open.
 *
 * Opening a session must not wait for the others each time. So a job that has used one keeps its
 * links until its processes exit. */
#ifndef COMM_MPI_INITIALIZATION_H
#define COMM_MPI_INITIALIZATION_H

#include "comm/mpi/objects.h"

/* Makes MPI active, and the rank the call's. The thread level becomes the one that is granted. */
struct rank *environment_enter(struct call *call, int *thread_level);

/* From now on every call takes the lock. No other thread may be in one. */
void environment_admit_threads(struct process *process);

/* Ends that, unless something else keeps it active. */
void environment_leave(struct rank *rank);

/* MPI_Init and MPI_Finalize. `provided` may be NULL. */
void environment_start(struct call *call, int required, int *provided);
int environment_finish(struct call *call);

#endif
