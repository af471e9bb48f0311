/* Graphs of which each member knows only its own edges. */
#include "comm/coll/collectives.h"
#include "comm/mpi/markers.h"
#include "comm/mpi/objects.h"
#include "comm/mpi/topology.h"

#include <stdlib.h>

int *const MPI_UNWEIGHTED = MARKER_UNWEIGHTED;
int *const MPI_WEIGHTS_EMPTY = MARKER_WEIGHTS_EMPTY;

static bool check_edges(struct call *call, const int *ends, const int *weights, int count)
{
    return topology_check_ends(call, ends, count, call->communicator->group->size) &&
           call_check(call, count == 0 || (weights && weights != MPI_WEIGHTS_EMPTY), MPI_ERR_ARG,
                      "the weights are missing");
}

int PMPI_Dist_graph_create_adjacent(MPI_Comm comm_old, int indegree, const int sources[],
                                    const int sourceweights[], int outdegree,
                                    const int destinations[], const int destweights[],
                                    MPI_Info info, int reorder, MPI_Comm *comm_dist_graph)
{
    struct call call = CALL_BEGIN();
    bool is_weighted = sourceweights != MPI_UNWEIGHTED && destweights != MPI_UNWEIGHTED;

    (void)reorder;
    if (!call_find_intracommunicator(&call, comm_old) || !call_check_info(&call, info) ||
        !check_edges(&call, sources, sourceweights, indegree) ||
        !check_edges(&call, destinations, destweights, outdegree) ||
        !call_check_pointer(&call, comm_dist_graph))
        return call.result;

    struct communicator *created = communicator_clone(&call);
    created->topology = topology_create(
        call.rank, MPI_DIST_GRAPH,
        (int[]){indegree, outdegree, is_weighted * indegree, is_weighted * outdegree},
        (const int *[]){sources, destinations, sourceweights, destweights});
    created->topology->is_weighted = is_weighted;
    return call_answer(&call, comm_dist_graph, communicator_give_handle(&call, created));
}
PUBLIC_NAME(MPI_Dist_graph_create_adjacent);

/* What one end of an edge is told about it. */
struct notice {
    int addressee;
    int list; /* in which the other end belongs */
    int other;
    int weight;
};

static int compare_notices(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct notice));
}

static void exchange(struct call *call, const struct blocks *outgoing,
                     const struct blocks *incoming)
{
    struct schedule *schedule = schedule_create(call->rank, call->communicator);

    collective_alltoall(schedule, outgoing, incoming);
    schedule_run(schedule);
}

/* Returns those for this rank, which the caller frees, and sets the count. */
static struct notice *deliver(struct call *call, struct notice *notices, size_t *count)
{
    size_t size = (size_t)call->communicator->group->size;
    size_t *bytes = process_allocate(call->rank->process, 2 * size * sizeof *bytes); /* out, in */
    struct data *each = process_allocate(call->rank->process, 2 * size * sizeof *each);
    struct blocks sizes[] = {blocks_regular(data_bytes(bytes, sizeof *bytes)),
                             blocks_regular(data_bytes(bytes + size, sizeof *bytes))};

    qsort(notices, *count, sizeof *notices, compare_notices);
    memset(each, 0, size * sizeof *each);
    for (size_t i = *count; i-- > 0;)
        each[notices[i].addressee] =
            data_bytes(&notices[i], each[notices[i].addressee].size + sizeof *notices);
    for (size_t member = 0; member < size; member++)
        bytes[member] = each[member].size;
    exchange(call, &sizes[0], &sizes[1]);

    size_t total = 0;
    for (size_t member = 0; member < size; member++)
        total += bytes[size + member];

    char *arrived = process_allocate(call->rank->process, total);
    for (size_t member = 0, offset = 0; member < size; offset += bytes[size + member++])
        each[size + member] = data_bytes(arrived + offset, bytes[size + member]);
    exchange(call, &(struct blocks){.each = each}, &(struct blocks){.each = each + size});
    free(bytes);
    free(each);
    *count = total / sizeof *notices;
    return (struct notice *)(void *)arrived;
}

static struct topology *read_notices(struct rank *rank, const struct notice *notices, size_t count,
                                     bool is_weighted)
{
    int lengths[TOPOLOGY_LIST_COUNT] = {0};
    int filled[2] = {0};

    for (size_t i = 0; i < count; i++) {
        lengths[notices[i].list]++;
        lengths[TOPOLOGY_SOURCE_WEIGHTS + notices[i].list] += is_weighted;
    }

    struct topology *topology =
        topology_create(rank, MPI_DIST_GRAPH, lengths, (const int *[TOPOLOGY_LIST_COUNT]){NULL});
    topology->is_weighted = is_weighted;
    for (const struct notice *notice = notices; notice < notices + count; notice++) {
        int place = filled[notice->list]++;

        topology_list(topology, (enum topology_list)notice->list)[place] = notice->other;
        if (is_weighted)
            topology_list(topology, (enum topology_list)(TOPOLOGY_SOURCE_WEIGHTS +
                                                         notice->list))[place] = notice->weight;
    }
    return topology;
}

int PMPI_Dist_graph_create(MPI_Comm comm_old, int n, const int sources[], const int degrees[],
                           const int destinations[], const int weights[], MPI_Info info,
                           int reorder, MPI_Comm *comm_dist_graph)
{
    struct call call = CALL_BEGIN();
    bool is_weighted = weights != MPI_UNWEIGHTED;
    int edge_count = 0;

    (void)reorder;
    if (!call_find_intracommunicator(&call, comm_old) || !call_check_info(&call, info) ||
        !topology_check_ends(&call, sources, n, call.communicator->group->size) ||
        !call_check_array(&call, degrees, n))
        return call.result;
    for (int i = 0; i < n; i++)
        if (!call_check(&call,
                        degrees[i] >= 0 &&
                            !__builtin_add_overflow(edge_count, degrees[i], &edge_count),
                        MPI_ERR_ARG, "a degree is negative or too large"))
            return call.result;
    if (!check_edges(&call, destinations, weights, edge_count) ||
        !call_check_pointer(&call, comm_dist_graph))
        return call.result;

    struct notice *notices =
        process_allocate(call.rank->process, 2 * (size_t)edge_count * sizeof *notices);
    size_t count = 0;
    for (int i = 0, edge = 0; i < n; i++) {
        for (int end = edge + degrees[i]; edge < end; edge++) {
            int weight = is_weighted ? weights[edge] : 0;

            notices[count++] =
                (struct notice){sources[i], TOPOLOGY_DESTINATIONS, destinations[edge], weight};
            notices[count++] =
                (struct notice){destinations[edge], TOPOLOGY_SOURCES, sources[i], weight};
        }
    }

    struct notice *own = deliver(&call, notices, &count);
    struct communicator *created = communicator_clone(&call);
    created->topology = read_notices(call.rank, own, count, is_weighted);
    free(notices);
    free(own);
    return call_answer(&call, comm_dist_graph, communicator_give_handle(&call, created));
}
PUBLIC_NAME(MPI_Dist_graph_create);

int PMPI_Dist_graph_neighbors_count(MPI_Comm comm, int *indegree, int *outdegree, int *weighted)
{
    struct call call = CALL_BEGIN();

    if (!call_find_topology(&call, comm, MPI_DIST_GRAPH) || !call_check_pointer(&call, indegree) ||
        !call_check_pointer(&call, outdegree))
        return call.result;
    *indegree = call.communicator->topology->lengths[TOPOLOGY_SOURCES];
    *outdegree = call.communicator->topology->lengths[TOPOLOGY_DESTINATIONS];
    return call_answer(&call, weighted, call.communicator->topology->is_weighted);
}
PUBLIC_NAME(MPI_Dist_graph_neighbors_count);

static bool read_weights(struct call *call, enum topology_list list, int room, int *weights)
{
    return weights == MPI_UNWEIGHTED || weights == MPI_WEIGHTS_EMPTY ||
           topology_read(call, list, room, weights);
}

int PMPI_Dist_graph_neighbors(MPI_Comm comm, int maxindegree, int sources[], int sourceweights[],
                              int maxoutdegree, int destinations[], int destweights[])
{
    struct call call = CALL_BEGIN();

    if (call_find_topology(&call, comm, MPI_DIST_GRAPH) &&
        topology_read(&call, TOPOLOGY_SOURCES, maxindegree, sources) &&
        topology_read(&call, TOPOLOGY_DESTINATIONS, maxoutdegree, destinations) &&
        read_weights(&call, TOPOLOGY_SOURCE_WEIGHTS, maxindegree, sourceweights))
        read_weights(&call, TOPOLOGY_DESTINATION_WEIGHTS, maxoutdegree, destweights);
    return call.result;
}
PUBLIC_NAME(MPI_Dist_graph_neighbors);
