/* Barrier, and the collectives that move data to or from a root. Each function checks the arguments
 * and returns the schedule, or NULL. */
#ifndef COMM_MPI_COLLECTIVE_ROOTED_H
#define COMM_MPI_COLLECTIVE_ROOTED_H

#include "comm/mpi/blocks.h"

struct schedule *start_barrier(struct call *call);
struct schedule *start_broadcast(struct call *call, struct side side, struct role role);
struct schedule *start_gather(struct call *call, struct side sent, struct side received,
                              struct role role);
struct schedule *start_scatter(struct call *call, struct side sent, struct side received,
                               struct role role);

#endif
