/* Takes from the busiest process, again and again, the rank that evens it out best with the idlest.
 * No rank moves twice. */
#include "comm/vrun/balance/plan.h"

#include <math.h>
#include <stdlib.h>

static unsigned find_idlest(const struct plan *plan)
{
    unsigned idlest = 0;

    for (unsigned process = 1; process < plan->balance->process_count; process++)
        idlest = plan->times[process] < plan->times[idlest] ? process : idlest;
    return idlest;
}

/* A process's ranks that may still move are a chain, from its `firsts` through their `nexts`. */
static bool move_one(struct plan *plan, unsigned *firsts, unsigned *nexts)
{
    unsigned from = plan_find_busiest(plan);
    unsigned to = find_idlest(plan);
    double least_time = plan->times[from];
    unsigned *best = NULL;

    if (least_time <= TOLERANCE * plan->even_time)
        return false;
    for (unsigned *link = &firsts[from]; *link != NOWHERE; link = &nexts[*link]) {
        double work = plan->balance->ranks[*link].work;
        double time = fmax(plan_time_with(plan, from, -work), plan_time_with(plan, to, work));

        if (time < least_time) {
            least_time = time;
            best = link;
        }
    }
    if (best) {
        plan_place(plan, *best, to);
        *best = nexts[*best];
    }
    return best != NULL;
}

bool plan_refine(struct plan *plan)
{
    const struct balance *balance = plan->balance;
    unsigned *firsts = calloc((size_t)balance->process_count + balance->rank_count, sizeof *firsts);

    if (!firsts)
        return false;

    unsigned *nexts = firsts + balance->process_count;
    for (unsigned process = 0; process < balance->process_count; process++)
        firsts[process] = NOWHERE;
    for (unsigned rank = 0; rank < balance->rank_count; rank++) {
        if (!balance->ranks[rank].is_pinned && balance->ranks[rank].work > plan->trifle) {
            nexts[rank] = firsts[plan->homes[rank]];
            firsts[plan->homes[rank]] = rank;
        }
    }
    while (move_one(plan, firsts, nexts))
        continue;
    free(firsts);
    return true;
}
