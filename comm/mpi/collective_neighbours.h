/* The collectives between the neighbours of a topology. */
#ifndef COMM_MPI_COLLECTIVE_NEIGHBOURS_H
#define COMM_MPI_COLLECTIVE_NEIGHBOURS_H

#include "comm/mpi/blocks.h"

/* NULL if a check fails. */
struct schedule *start_between_neighbours(struct call *call, struct side sent,
                                          struct side received);

#endif
