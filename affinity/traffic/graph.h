/* Traffic as an undirected graph, and its division into two parts of given sizes. */
#ifndef AFFINITY_TRAFFIC_GRAPH_H
#define AFFINITY_TRAFFIC_GRAPH_H

#include "affinity/traffic/traffic.h"

struct edge {
    unsigned rank;
    double bytes; /* both ways */
};

struct graph {
    size_t *starts; /* of each rank's edges, and one more for the end */
    struct edge *edges;
    unsigned *marks;       /* scratch space, with a 0 for each rank */
    unsigned silent_count; /* of the ranks without an edge */
};

struct graph graph_make(const struct traffic *traffic);
void graph_clear(struct graph *graph);

/* Whether this build can bisect, which takes METIS. */
bool graph_check_metis(struct error *error);

struct effort {
    unsigned tries;
    unsigned seed;
};

/* Arranges the ranks so that few bytes pass between the first `left_count` and the rest. It takes
 * the best of some tries, which depend on nothing but the seed. */
void graph_bisect(const struct graph *graph, unsigned *ranks, unsigned count, unsigned left_count,
                  struct effort effort);

#endif
