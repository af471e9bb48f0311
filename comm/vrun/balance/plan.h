/* What the balancers share: homes for the ranks, with the time that each process would then take.
 */
#ifndef COMM_VRUN_BALANCE_PLAN_H
#define COMM_VRUN_BALANCE_PLAN_H

#include "comm/vrun/balance/loads.h"

#include <limits.h>

#define NOWHERE UINT_MAX

/* Times that differ by less are as good as equal. */
#define TOLERANCE 1.03

struct plan {
    const struct balance *balance;
    unsigned *homes;
    double *times;
    double even_time; /* of each process, if work could be divided at will */
    double trifle;    /* work that is not worth a move */
};

/* With every rank where it is now. Clear it even after a failure. */
bool plan_init(struct plan *plan, const struct balance *balance);
void plan_clear(struct plan *plan);

/* The process may be NOWHERE. */
void plan_place(struct plan *plan, unsigned rank, unsigned process);

double plan_time_with(const struct plan *plan, unsigned process, double work);
unsigned plan_find_busiest(const struct plan *plan);

static inline double plan_longest_time(const struct plan *plan)
{
    return plan->times[plan_find_busiest(plan)];
}

/* refine.c and regions.c. Each changes the plan, and is false without memory. */
bool plan_refine(struct plan *plan);
bool plan_grow_regions(struct plan *plan);

#endif
