#include "comm/vrun/balance/balance.h"

#include "comm/vrun/balance/plan.h"

#include <stdlib.h>

/* To be worth its moves, a plan must leave less than this share of the traffic between processes.
 */
#define WORTHWHILE_CUT 0.9

static int compare_work(const void *left, const void *right)
{
    const struct balance_rank *first = *(const struct balance_rank *const *)left;
    const struct balance_rank *second = *(const struct balance_rank *const *)right;

    return first->work != second->work ? (first->work < second->work ? 1 : -1)
                                       : (first > second) - (first < second);
}

static bool plan_greedily(struct plan *plan)
{
    const struct balance *balance = plan->balance;
    const struct balance_rank **order = calloc(balance->rank_count, sizeof(struct balance_rank *));
    size_t count = 0;

    if (!order)
        return false;
    for (unsigned rank = 0; rank < balance->rank_count; rank++) {
        if (!balance->ranks[rank].is_pinned && balance->ranks[rank].work > plan->trifle) {
            order[count++] = &balance->ranks[rank];
            plan_place(plan, rank, NOWHERE);
        }
    }
    qsort(order, count, sizeof(struct balance_rank *), compare_work);
    for (size_t i = 0; i < count; i++) {
        unsigned best = order[i]->home;

        for (unsigned process = 0; process < balance->process_count; process++)
            if (plan_time_with(plan, process, order[i]->work) <
                plan_time_with(plan, best, order[i]->work))
                best = process;
        plan_place(plan, (unsigned)(order[i] - balance->ranks), best);
    }
    free(order);
    return true;
}

/* Puts every rank back unless the plan gains enough. */
static bool even_out(struct plan *plan, bool (*improve)(struct plan *plan))
{
    double old_time = plan_longest_time(plan);

    if (!improve(plan))
        return false;
    if (TOLERANCE * plan_longest_time(plan) >= old_time)
        for (unsigned rank = 0; rank < plan->balance->rank_count; rank++)
            plan_place(plan, rank, plan->balance->ranks[rank].home);
    return true;
}

static double measure_cut(const struct plan *plan)
{
    double bytes = 0;

    for (size_t i = 0; i < plan->balance->edge_count; i++) {
        const struct balance_edge *edge = &plan->balance->edges[i];

        bytes += plan->homes[edge->ends[0]] != plan->homes[edge->ends[1]] ? edge->bytes : 0;
    }
    return bytes;
}

/* Regions take the plan's place if they spare traffic, and cost little time. */
static bool weigh_traffic(struct plan *plan)
{
    struct plan regions;
    bool has_memory =
        plan_init(&regions, plan->balance) && plan_grow_regions(&regions) && plan_refine(&regions);

    if (has_memory && measure_cut(&regions) < WORTHWHILE_CUT * measure_cut(plan) &&
        plan_longest_time(&regions) <= TOLERANCE * TOLERANCE * plan_longest_time(plan))
        for (unsigned rank = 0; rank < plan->balance->rank_count; rank++)
            plan_place(plan, rank, regions.homes[rank]);
    plan_clear(&regions);
    return has_memory;
}

static bool change_plan(struct plan *plan, enum balancer balancer)
{
    const struct balance *balance = plan->balance;

    switch (balancer) {
    case BALANCER_REFINE:
        return even_out(plan, plan_refine);
    case BALANCER_GREEDY:
        return even_out(plan, plan_greedily);
    case BALANCER_TRAFFIC:
        return even_out(plan, plan_refine) && weigh_traffic(plan);
    case BALANCER_ROTATE:
        for (unsigned rank = 0; rank < balance->rank_count; rank++)
            if (!balance->ranks[rank].is_pinned)
                plan_place(plan, rank, (plan->homes[rank] + 1) % balance->process_count);
        break;
    case BALANCER_NONE:
        break;
    }
    return true;
}

bool balance_choose(const struct balance *balance, enum balancer balancer, unsigned *homes)
{
    struct plan plan;
    bool has_memory = plan_init(&plan, balance) && change_plan(&plan, balancer);

    for (unsigned rank = 0; has_memory && rank < balance->rank_count; rank++)
        homes[rank] = plan.homes[rank];
    plan_clear(&plan);
    return has_memory;
}

double balance_rate(const struct balance *balance, const unsigned *homes)
{
    struct plan plan;
    double rate = 0;

    if (plan_init(&plan, balance)) {
        for (unsigned rank = 0; rank < balance->rank_count; rank++)
            plan_place(&plan, rank, homes[rank]);
        rate = plan.even_time > 0 ? plan_longest_time(&plan) / plan.even_time : 1;
    }
    plan_clear(&plan);
    return rate;
}
