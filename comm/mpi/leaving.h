/* How ranks and processes leave the job, in MPI_Finalize. */
#ifndef COMM_MPI_LEAVING_H
#define COMM_MPI_LEAVING_H

#include "comm/core/rank.h"

/* Waits until all of its world have come here. Returns whether any of them has said that it stays.
 */
bool rank_leave(struct rank *rank, bool stays);

/* Waits until all have come here, while it goes on serving them; then closes the links. False if
 * any process stays, and then all do. */
bool process_finish(struct process *process, bool stays);

#endif
