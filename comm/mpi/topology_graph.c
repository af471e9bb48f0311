#include "comm/mpi/topology_graph.h"

#include "comm/mpi/objects.h"
#include "comm/mpi/topology.h"

/* Where a node's edges start; or, for the node after the last, their number. */
static int first_edge(const int *index, int node)
{
    return node > 0 ? index[node - 1] : 0;
}

bool call_check_graph(struct call *call, int node_count, const int *index, const int *edges)
{
    bool is_valid = call_check_array(call, index, node_count) &&
                    call_check(call, node_count <= call->communicator->group->size, MPI_ERR_ARG,
                               "the graph is larger than the communicator");

    for (int node = 0; is_valid && node < node_count; node++)
        is_valid = call_check(call, index[node] >= first_edge(index, node), MPI_ERR_ARG,
                              "the index decreases");
    return is_valid && topology_check_ends(call, edges, first_edge(index, node_count), node_count);
}

struct communicator *graph_create(struct call *call, int nnodes, const int *indx, const int *edges)
{
    struct communicator *created = communicator_take_first(call, nnodes);

    if (created) {
        int first = first_edge(indx, created->group->own);
        int degree = indx[created->group->own] - first;
        const int *own = degree > 0 ? &edges[first] : NULL;

        created->topology = topology_create(call->rank, MPI_GRAPH,
                                            (int[]){degree, degree, nnodes, indx[nnodes - 1]},
                                            (const int *[]){own, own, indx, edges});
    }
    return created;
}

void graph_describe(struct call *call, int index_room, int edge_room, int *index, int *edges)
{
    if (topology_read(call, TOPOLOGY_INDEX, index_room, index))
        topology_read(call, TOPOLOGY_EDGES, edge_room, edges);
}

int graph_count_neighbours(const struct call *call, int node)
{
    const int *index = topology_list(call->communicator->topology, TOPOLOGY_INDEX);

    return index[node] - first_edge(index, node);
}

void graph_list_neighbours(struct call *call, int node, int room, int *neighbours)
{
    const struct topology *topology = call->communicator->topology;
    const int *edges = topology_list(topology, TOPOLOGY_EDGES) +
                       first_edge(topology_list(topology, TOPOLOGY_INDEX), node);
    int count = graph_count_neighbours(call, node);

    if (call_check_array(call, neighbours, count < room ? count : room))
        for (int i = 0; i < count && i < room; i++)
            neighbours[i] = edges[i];
}
