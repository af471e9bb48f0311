/* Graphs that every member knows whole. */
#include "comm/mpi/objects.h"
#include "comm/mpi/topology.h"

/* Where a node's edges start; or, for the node after the last, their number. */
static int first_edge(const int *index, int node)
{
    return node > 0 ? index[node - 1] : 0;
}

static bool check_graph(struct call *call, int node_count, const int *index, const int *edges)
{
    bool is_valid = call_check_array(call, index, node_count) &&
                    call_check(call, node_count <= call->communicator->group->size, MPI_ERR_ARG,
                               "the graph is larger than the communicator");

    for (int node = 0; is_valid && node < node_count; node++)
        is_valid = call_check(call, index[node] >= first_edge(index, node), MPI_ERR_ARG,
                              "the index decreases");
    return is_valid && topology_check_ends(call, edges, first_edge(index, node_count), node_count);
}

int PMPI_Graph_create(MPI_Comm comm_old, int nnodes, const int indx[], const int edges[],
                      int reorder, MPI_Comm *comm_graph)
{
    struct call call = CALL_BEGIN();

    (void)reorder;
    if (!call_find_intracommunicator(&call, comm_old) || !check_graph(&call, nnodes, indx, edges) ||
        !call_check_pointer(&call, comm_graph))
        return call.result;

    struct communicator *created = communicator_take_first(&call, nnodes);
    if (created) {
        int first = first_edge(indx, created->group->own);
        int degree = indx[created->group->own] - first;
        const int *own = degree > 0 ? &edges[first] : NULL;

        created->topology =
            topology_create(call.rank, MPI_GRAPH, (int[]){degree, degree, nnodes, indx[nnodes - 1]},
                            (const int *[]){own, own, indx, edges});
    }
    return call_answer(&call, comm_graph, communicator_give_handle(&call, created));
}
PUBLIC_NAME(MPI_Graph_create);

int PMPI_Graph_map(MPI_Comm comm, int nnodes, const int indx[], const int edges[], int *newrank)
{
    struct call call = CALL_BEGIN();

    if (!call_find_intracommunicator(&call, comm) || !check_graph(&call, nnodes, indx, edges))
        return call.result;
    return call_answer(&call, newrank,
                       call.communicator->group->own < nnodes ? call.communicator->group->own
                                                              : MPI_UNDEFINED);
}
PUBLIC_NAME(MPI_Graph_map);

int PMPI_Graphdims_get(MPI_Comm comm, int *nnodes, int *nedges)
{
    struct call call = CALL_BEGIN();

    if (!call_find_topology(&call, comm, MPI_GRAPH) || !call_check_pointer(&call, nnodes))
        return call.result;
    *nnodes = call.communicator->topology->lengths[TOPOLOGY_INDEX];
    return call_answer(&call, nedges, call.communicator->topology->lengths[TOPOLOGY_EDGES]);
}
PUBLIC_NAME(MPI_Graphdims_get);

int PMPI_Graph_get(MPI_Comm comm, int maxindex, int maxedges, int indx[], int edges[])
{
    struct call call = CALL_BEGIN();

    if (call_find_topology(&call, comm, MPI_GRAPH) &&
        topology_read(&call, TOPOLOGY_INDEX, maxindex, indx))
        topology_read(&call, TOPOLOGY_EDGES, maxedges, edges);
    return call.result;
}
PUBLIC_NAME(MPI_Graph_get);

static bool find_edges(struct call *call, MPI_Comm comm, int node, const int **edges, int *count)
{
    if (!call_find_topology(call, comm, MPI_GRAPH) ||
        !call_check_member(call, call->communicator->group, node))
        return false;

    const int *index = topology_list(call->communicator->topology, TOPOLOGY_INDEX);
    *edges = topology_list(call->communicator->topology, TOPOLOGY_EDGES) + first_edge(index, node);
    *count = index[node] - first_edge(index, node);
    return true;
}

int PMPI_Graph_neighbors_count(MPI_Comm comm, int rank, int *nneighbors)
{
    struct call call = CALL_BEGIN();
    const int *edges;
    int count;

    return find_edges(&call, comm, rank, &edges, &count) ? call_answer(&call, nneighbors, count)
                                                         : call.result;
}
PUBLIC_NAME(MPI_Graph_neighbors_count);

int PMPI_Graph_neighbors(MPI_Comm comm, int rank, int maxneighbors, int neighbors[])
{
    struct call call = CALL_BEGIN();
    const int *edges;
    int count;

    if (find_edges(&call, comm, rank, &edges, &count) &&
        call_check_array(&call, neighbors, count < maxneighbors ? count : maxneighbors))
        for (int i = 0; i < count && i < maxneighbors; i++)
            neighbors[i] = edges[i];
    return call.result;
}
PUBLIC_NAME(MPI_Graph_neighbors);
