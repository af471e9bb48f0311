#include "comm/mpi/topology_distributed.h"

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

struct communicator *distributed_graph_adopt(struct call *call, struct edges in, struct edges out)
{
    bool is_weighted = in.weights != MPI_UNWEIGHTED && out.weights != MPI_UNWEIGHTED;

    if (!check_edges(call, in.ends, in.weights, in.count) ||
        !check_edges(call, out.ends, out.weights, out.count))
        return NULL;

    struct communicator *created = communicator_clone(call);
    created->topology = topology_create(
        call->rank, MPI_DIST_GRAPH,
        (int[]){in.count, out.count, is_weighted * in.count, is_weighted * out.count},
        (const int *[]){in.ends, out.ends, in.weights, out.weights});
    created->topology->is_weighted = is_weighted;
    return created;
}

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

struct communicator *distributed_graph_create(struct call *call, int n, const int *sources,
                                              const int *degrees, const int *destinations,
                                              const int *weights)
{
    bool is_weighted = weights != MPI_UNWEIGHTED;
    int edge_count = 0;

    if (!topology_check_ends(call, sources, n, call->communicator->group->size))
        return NULL;
    for (int i = 0; i < n; i++)
        if (!call_check(call,
                        degrees[i] >= 0 &&
                            !__builtin_add_overflow(edge_count, degrees[i], &edge_count),
                        MPI_ERR_ARG, "a degree is negative or too large"))
            return NULL;
    if (!check_edges(call, destinations, weights, edge_count))
        return NULL;

    struct notice *notices =
        process_allocate(call->rank->process, 2 * (size_t)edge_count * sizeof *notices);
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

    struct notice *own = deliver(call, notices, &count);
    struct communicator *created = communicator_clone(call);
    created->topology = read_notices(call->rank, own, count, is_weighted);
    free(notices);
    free(own);
    return created;
}

static bool read_weights(struct call *call, enum topology_list list, int room, int *weights)
{
    return weights == MPI_UNWEIGHTED || weights == MPI_WEIGHTS_EMPTY ||
           topology_read(call, list, room, weights);
}

int distributed_graph_describe(struct call *call, int maxindegree, int *sources, int *sourceweights,
                               int maxoutdegree, int *destinations, int *destweights)
{
    if (topology_read(call, TOPOLOGY_SOURCES, maxindegree, sources) &&
        topology_read(call, TOPOLOGY_DESTINATIONS, maxoutdegree, destinations) &&
        read_weights(call, TOPOLOGY_SOURCE_WEIGHTS, maxindegree, sourceweights))
        read_weights(call, TOPOLOGY_DESTINATION_WEIGHTS, maxoutdegree, destweights);
    return call->result;
}
