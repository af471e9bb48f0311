/* How ranks and processes leave the job, in MPI_Finalize. */
#ifndef COMM_MPI_LEAVING_H
#define COMM_MPI_LEAVING_H

#include "comm/core/rank.h"

/* Waits until all of its world have come here. */
void rank_leave(struct rank *rank);

/* Waits until all have come here, while it goes on serving them; then closes the links. */
void process_finish(struct process *process);

#endif
