#include "comm/vrun/balance/plan.h"

#include <stdlib.h>

bool plan_init(struct plan *plan, const struct balance *balance)
{
    double work = 0;
    double speed = 0;

    *plan = (struct plan){
        .balance = balance,
        .homes = calloc(balance->rank_count, sizeof *plan->homes),
        .times = calloc(balance->process_count, sizeof *plan->times),
    };
    if (!plan->homes || !plan->times)
        return false;
    for (unsigned rank = 0; rank < balance->rank_count; rank++) {
        work += balance->ranks[rank].work;
        plan->homes[rank] = NOWHERE;
        plan_place(plan, rank, balance->ranks[rank].home);
    }
    for (unsigned process = 0; process < balance->process_count; process++)
        speed += balance->speeds[process];
    plan->even_time = work / speed;
    plan->trifle = (TOLERANCE - 1) * work / balance->rank_count;
    return true;
}

void plan_clear(struct plan *plan)
{
    free(plan->homes);
    free(plan->times);
}

double plan_time_with(const struct plan *plan, unsigned process, double work)
{
    return plan->times[process] + work / plan->balance->speeds[process];
}

void plan_place(struct plan *plan, unsigned rank, unsigned process)
{
    double work = plan->balance->ranks[rank].work;
    unsigned old = plan->homes[rank];

    if (old != NOWHERE)
        plan->times[old] = plan_time_with(plan, old, -work);
    if (process != NOWHERE)
        plan->times[process] = plan_time_with(plan, process, work);
    plan->homes[rank] = process;
}

unsigned plan_find_busiest(const struct plan *plan)
{
    unsigned busiest = 0;

    for (unsigned process = 1; process < plan->balance->process_count; process++)
        busiest = plan->times[process] > plan->times[busiest] ? process : busiest;
    return busiest;
}
