/* Fills one process after another with its share of the work. Each starts beside the last region,
 * so that no gaps are left, and then takes the rank that has the most traffic with its own. */
#include "comm/vrun/balance/plan.h"

#include <stdlib.h>

struct growth {
    struct plan *plan;
    size_t *starts; /* of each rank's edges in the next; and the end of the last */
    const struct balance_edge **edges;
    double *pulls;      /* each rank's traffic with the region */
    unsigned *frontier; /* the ranks without a home that have some */
    unsigned frontier_size;
    unsigned first_homeless;
};

static void index_edges(struct growth *growth)
{
    const struct balance *balance = growth->plan->balance;

    for (size_t end = 0; end < 2 * balance->edge_count; end++)
        growth->starts[balance->edges[end / 2].ends[end % 2]]++;
    for (unsigned rank = 0; rank < balance->rank_count; rank++)
        growth->starts[rank + 1] += growth->starts[rank];
    for (size_t end = 0; end < 2 * balance->edge_count; end++)
        growth->edges[--growth->starts[balance->edges[end / 2].ends[end % 2]]] =
            &balance->edges[end / 2];
}

/* Even a rank without work takes some room, so that such ranks are spread too. */
static double weigh(const struct plan *plan, unsigned rank)
{
    return plan->trifle > 0 ? plan->balance->ranks[rank].work + plan->trifle / 10 : 1;
}

/* Returns its weight. */
static double take(struct growth *growth, unsigned rank, unsigned process)
{
    plan_place(growth->plan, rank, process);
    for (size_t at = growth->starts[rank]; at < growth->starts[rank + 1]; at++) {
        const struct balance_edge *edge = growth->edges[at];
        unsigned other = edge->ends[edge->ends[0] == rank];

        if (growth->plan->homes[other] != NOWHERE || edge->bytes <= 0)
            continue;
        if (growth->pulls[other] == 0)
            growth->frontier[growth->frontier_size++] = other;
        growth->pulls[other] += edge->bytes;
    }
    return weigh(growth->plan, rank);
}

/* NOWHERE once all have a home. Of equals it is the one met first, which keeps a region round. */
static unsigned find_next(struct growth *growth)
{
    const struct plan *plan = growth->plan;
    unsigned best = NOWHERE;
    unsigned kept = 0;

    for (unsigned i = 0; i < growth->frontier_size; i++) {
        unsigned rank = growth->frontier[i];

        if (plan->homes[rank] != NOWHERE)
            continue;
        growth->frontier[kept++] = rank;
        if (best == NOWHERE || growth->pulls[rank] > growth->pulls[best])
            best = rank;
    }
    growth->frontier_size = kept;
    while (growth->first_homeless < plan->balance->rank_count &&
           plan->homes[growth->first_homeless] != NOWHERE)
        growth->first_homeless++;
    return best == NOWHERE && growth->first_homeless < plan->balance->rank_count
               ? growth->first_homeless
               : best;
}

/* Clears the last region's frontier, and picks from it: if it can, a rank that need not move. */
static unsigned take_seed(struct growth *growth, unsigned process)
{
    unsigned seed = NOWHERE;

    while (growth->frontier_size > 0) {
        unsigned rank = growth->frontier[--growth->frontier_size];

        growth->pulls[rank] = 0;
        if (seed == NOWHERE || growth->plan->balance->ranks[rank].home == process)
            seed = rank;
    }
    return seed;
}

/* Returns the weight that the process has afterwards. */
static double fill(struct growth *growth, unsigned process, double share)
{
    const struct plan *plan = growth->plan;
    unsigned next = take_seed(growth, process);
    double weight = 0;

    for (unsigned rank = 0; rank < plan->balance->rank_count; rank++) {
        if (plan->homes[rank] == process)
            weight += take(growth, rank, process);
        else if (next == NOWHERE && plan->homes[rank] == NOWHERE &&
                 plan->balance->ranks[rank].home == process)
            next = rank;
    }
    if (next == NOWHERE || growth->frontier_size > 0)
        next = find_next(growth);
    for (; next != NOWHERE &&
           (weight + weigh(plan, next) / 2 <= share || process + 1 == plan->balance->process_count);
         next = find_next(growth))
        weight += take(growth, next, process);
    return weight;
}

static void grow(struct growth *growth)
{
    const struct balance *balance = growth->plan->balance;
    double weight = 0;
    double speed = 0;

    index_edges(growth);
    for (unsigned rank = 0; rank < balance->rank_count; rank++) {
        weight += weigh(growth->plan, rank);
        if (!balance->ranks[rank].is_pinned)
            plan_place(growth->plan, rank, NOWHERE);
    }
    for (unsigned process = 0; process < balance->process_count; process++)
        speed += balance->speeds[process];
    for (unsigned process = 0; process < balance->process_count; process++) {
        weight -= fill(growth, process, weight * balance->speeds[process] / speed);
        speed -= balance->speeds[process];
    }
}

bool plan_grow_regions(struct plan *plan)
{
    const struct balance *balance = plan->balance;
    struct growth growth = {
        .plan = plan,
        .starts = calloc(balance->rank_count + 1, sizeof *growth.starts),
        .edges = calloc(2 * balance->edge_count + 1, sizeof(struct balance_edge *)),
        .pulls = calloc(balance->rank_count, sizeof *growth.pulls),
        .frontier = calloc(balance->rank_count, sizeof *growth.frontier),
    };
    bool has_memory = growth.starts && growth.edges && growth.pulls && growth.frontier;

    if (has_memory)
        grow(&growth);
    free(growth.starts);
    free(growth.edges);
    free(growth.pulls);
    free(growth.frontier);
    return has_memory;
}
