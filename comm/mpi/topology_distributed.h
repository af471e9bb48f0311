/* Graphs of which each member knows only its own edges. */
#ifndef COMM_MPI_TOPOLOGY_DISTRIBUTED_H
#define COMM_MPI_TOPOLOGY_DISTRIBUTED_H

#include "comm/mpi/entry.h"

/* Those that lead to a member, or away from it. */
struct edges {
    int count;
    const int *ends;
    const int *weights;
};

/* From each member's own edges. NULL after an error. */
struct communicator *distributed_graph_adopt(struct call *call, struct edges in, struct edges out);

/* The same from any edges that the members name. */
struct communicator *distributed_graph_create(struct call *call, int n, const int *sources,
                                              const int *degrees, const int *destinations,
                                              const int *weights);

int distributed_graph_describe(struct call *call, int maxindegree, int *sources, int *sourceweights,
                               int maxoutdegree, int *destinations, int *destweights);

#endif
