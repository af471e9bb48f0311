/* Reductions. Each function checks the arguments and returns the schedule, or NULL. */
#ifndef COMM_MPI_COLLECTIVE_REDUCE_H
#define COMM_MPI_COLLECTIVE_REDUCE_H

#include "comm/mpi/blocks.h"

struct reduction {
    const void *sent;
    void *received;
    MPI_Count count;
    MPI_Datatype type;
    MPI_Op operation;
};

struct schedule *start_reduce(struct call *call, const struct reduction *arguments,
                              struct role role);
struct schedule *start_allreduce(struct call *call, const struct reduction *arguments);

/* The first member of an exclusive scan gets nothing, and needs no buffer for it. */
struct schedule *start_scan(struct call *call, bool is_inclusive,
                            const struct reduction *arguments);

/* Without counts, each share has that of the arguments. */
struct schedule *start_reduce_scatter(struct call *call, struct reduction *arguments,
                                      const struct numbers *counts);

#endif
