/* The collectives that move data from all members to all. */
#ifndef COMM_MPI_COLLECTIVE_ALL_H
#define COMM_MPI_COLLECTIVE_ALL_H

#include "comm/mpi/blocks.h"

/* An allgather where a single block is sent. NULL if a check fails. */
struct schedule *start_exchange(struct call *call, const struct side *sent,
                                const struct side *received);

#endif
