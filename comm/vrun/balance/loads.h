/* What a balancer is given: the ranks' work and traffic, and the processes' speeds. */
#ifndef COMM_VRUN_BALANCE_LOADS_H
#define COMM_VRUN_BALANCE_LOADS_H

#include <stdbool.h>
#include <stddef.h>

struct balance_rank {
    double work; /* the time that it takes at the speed 1 */
    unsigned home;
    bool is_pinned;
};

struct balance_edge {
    unsigned ends[2];
    double bytes;
};

struct balance {
    struct balance_rank *ranks;
    unsigned rank_count;
    const double *speeds;
    unsigned process_count;
    struct balance_edge *edges; /* only BALANCER_TRAFFIC needs these */
    size_t edge_count;
};

#endif
