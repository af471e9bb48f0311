/* MPI_Dims_create. */
#ifndef COMM_MPI_TOPOLOGY_DIMENSIONS_H
#define COMM_MPI_TOPOLOGY_DIMENSIONS_H

#include "comm/mpi/entry.h"

/* Fills in those that are 0. */
int dimensions_choose(struct call *call, int nnodes, int ndims, int *dims);

#endif
