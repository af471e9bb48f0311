/* Gathers the ranks' loads and traffic since the last balancing in process 0, which decides. */
#include "comm/vrun/steps.h"

#include "comm/vrun/host.h"
#include "comm/vrun/reunion.h"
#include "comm/vrun/scheduler.h"
#include "common/text.h"

#include <stdlib.h>

/* A message costs about as much time as so many of its bytes. */
#define BYTES_A_MESSAGE 1024

/* Each process sets its own ranks, and leaves the others zero. */
static struct balance_rank *gather_ranks(void)
{
    unsigned count = this_host.options.rank_count;
    struct balance_rank *ranks = host_allocate(count, sizeof *ranks);

    FOR_EACH_RESIDENT (resident) {
        struct load *load = &resident->rank->load;
        struct balance_rank *rank = &ranks[resident->rank->world_rank];

        rank->work = scheduler_measure_work(resident);
        rank->home = this_host.process;
        rank->is_pinned = load->is_pinned || !sync_point_may_move(resident);
        load_reset(load);
    }
    PMPI_Reduce(this_host.process == 0 ? MPI_IN_PLACE : ranks, ranks, (int)(count * sizeof *ranks),
                MPI_BYTE, MPI_BOR, 0, MPI_COMM_WORLD);
    return ranks;
}

static void add_edge(struct balance *balance, struct balance_edge edge)
{
    size_t count = balance->edge_count++;

    if ((count & (count - 1)) == 0 &&
        !(balance->edges = reallocarray(balance->edges, 2 * count + 1, sizeof edge)))
        host_fail("out of memory for the ranks' traffic");
    balance->edges[count] = edge;
}

static void add_own_edges(struct balance *balance, const struct rank *rank)
{
    for (int other = 0; other < rank->world_size; other++) {
        struct peer *peer = rank->peers[other];
        uint64_t total = peer ? peer->sent[0].bytes + peer->sent[1].bytes +
                                    (peer->sent[0].pieces + peer->sent[1].pieces) * BYTES_A_MESSAGE
                              : 0;

        if (peer && total > peer->weighed) {
            add_edge(balance, (struct balance_edge){{(unsigned)rank->world_rank, (unsigned)other},
                                                    (double)(total - peer->weighed)});
            peer->weighed = total;
        }
    }
}

static void gather_edges(struct balance *balance)
{
    int *counts = host_allocate(2 * (size_t)this_host.process_count + 1, sizeof *counts);
    int *starts = counts + this_host.process_count;
    MPI_Datatype type;

    FOR_EACH_RESIDENT (resident)
        add_own_edges(balance, resident->rank);

    struct balance_edge *own = balance->edges;
    int own_count = (int)balance->edge_count;
    PMPI_Gather(&own_count, 1, MPI_INT, counts, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (unsigned process = 0; process < this_host.process_count; process++)
        if (__builtin_add_overflow(starts[process], counts[process], &starts[process + 1]))
            host_fail("too many pairs of ranks talk for --balancer=traffic. Use another");
    balance->edge_count = (size_t)starts[this_host.process_count];
    balance->edges = host_allocate(balance->edge_count, sizeof *own);
    PMPI_Type_contiguous(sizeof *own, MPI_BYTE, &type);
    PMPI_Type_commit(&type);
    PMPI_Gatherv(own, own_count, type, balance->edges, counts, starts, type, 0, MPI_COMM_WORLD);
    PMPI_Type_free(&type);
    free(own);
    free(counts);
}

void sync_point_balance(void)
{
    const struct vrun_options *options = &this_host.options;
    double start = PMPI_Wtime();
    struct balance balance = {
        gather_ranks(), options->rank_count, this_host.speeds, this_host.process_count, NULL, 0};
    unsigned *homes = host_allocate(options->rank_count, sizeof *homes);
    bool reports = options->reports && this_host.process == 0;
    double old_rate = reports ? balance_rate(&balance, this_host.hosting.homes) : 0;

    if (options->balancer == BALANCER_TRAFFIC)
        gather_edges(&balance);
    if (this_host.process == 0 && !balance_choose(&balance, options->balancer, homes))
        host_fail("out of memory for the balancer");
    PMPI_Bcast(homes, (int)options->rank_count, MPI_UNSIGNED, 0, MPI_COMM_WORLD);

    unsigned count = sync_point_move(homes);
    if (count > 0)
        reunite_windows();
    if (reports)
        host_say(
            "%u rank%s moved in %.3f s: the busiest process had %.2f times its share, and has %.2f",
            count, text_plural(count), PMPI_Wtime() - start, old_rate,
            balance_rate(&balance, this_host.hosting.homes));
    free(homes);
    free(balance.ranks);
    free(balance.edges);
}
