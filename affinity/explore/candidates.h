/* The maps that give different layouts for one step, in the order in which they are worth trying.
 */
#ifndef AFFINITY_EXPLORE_CANDIDATES_H
#define AFFINITY_EXPLORE_CANDIDATES_H

#include "affinity/layout/srun_pipe.h"
#include "affinity/traffic/traffic.h"

struct candidate {
    char map[2 * LEVEL_COUNT + 1]; /* the simplest that gives its layout */
    unsigned number;               /* in the order of simplicity */
    uint64_t digest;               /* of the layout */

    /* With traffic. */
    struct crossing crossing;
    double cost;
    bool repeats_cost; /* a simpler one costs the same, so it is likely that one's mirror image */
};

struct candidates {
    struct candidate *list;
    unsigned count;
};

/* Every map takes the place of the request's. `traffic` may be NULL. The caller frees the list. */
struct candidates candidates_find(const struct request *request, const struct described_step *step,
                                  const struct traffic *traffic);

/* A byte's cost, from 0 within a core to 1 between nodes. The weights are only a rule of thumb. */
double candidates_predict_cost(struct crossing crossing);

#endif
