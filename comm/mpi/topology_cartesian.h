/* Grids. The last dimension changes fastest. */
#ifndef COMM_MPI_TOPOLOGY_CARTESIAN_H
#define COMM_MPI_TOPOLOGY_CARTESIAN_H

#include "comm/mpi/entry.h"

struct grid {
    int dimension_count;
    const int *sizes;
    const int *periods;
};

/* NULL for a rank outside it, and after an error. */
struct communicator *grid_create(struct call *call, struct grid grid);

int grid_map(struct call *call, struct grid grid);

/* The rest are for the grid of the call's communicator. This keeps some of its dimensions. */
struct communicator *grid_cut(struct call *call, const int *remain_dims);

void grid_locate(struct call *call, int member, int room, int *coordinates);
void grid_describe(struct call *call, int room, int *sizes, int *periods, int *coordinates);
int grid_find_member(struct call *call, const int *coordinates);
void grid_shift(struct call *call, int dimension, int distance, int *source, int *destination);

#endif
