/* Graphs that every member knows whole. */
#ifndef COMM_MPI_TOPOLOGY_GRAPH_H
#define COMM_MPI_TOPOLOGY_GRAPH_H

#include "comm/mpi/entry.h"

bool call_check_graph(struct call *call, int node_count, const int *index, const int *edges);

/* NULL for a rank outside it. */
struct communicator *graph_create(struct call *call, int nnodes, const int *indx, const int *edges);

void graph_describe(struct call *call, int index_room, int edge_room, int *index, int *edges);
int graph_count_neighbours(const struct call *call, int node);
void graph_list_neighbours(struct call *call, int node, int room, int *neighbours);

#endif
