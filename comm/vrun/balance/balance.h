/* Chooses where ranks should run. This is arithmetic alone, and knows nothing of hosts or of MPI.
 */
#ifndef COMM_VRUN_BALANCE_BALANCE_H
#define COMM_VRUN_BALANCE_BALANCE_H

#include "comm/vrun/balance/loads.h"

enum balancer {
    BALANCER_REFINE,  /* from the busiest process to the idlest, in few moves */
    BALANCER_GREEDY,  /* anew: the heaviest first, each to where it would end soonest */
    BALANCER_TRAFFIC, /* keeps together those that talk */
    BALANCER_ROTATE,  /* each to the next process, to try a program */
    BALANCER_NONE
};

/* Sets each rank's new home. None moves for a gain that noise could explain. False without memory.
 */
bool balance_choose(const struct balance *balance, enum balancer balancer, unsigned *homes);

/* The time of the busiest process, over that of all if the work were spread evenly; or 0 without
 * memory. */
double balance_rate(const struct balance *balance, const unsigned *homes);

#endif
