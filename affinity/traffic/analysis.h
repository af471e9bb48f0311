/* All that `lama traffic` says of some traffic (docs/traffic.md, "The measures"). */
#ifndef AFFINITY_TRAFFIC_ANALYSIS_H
#define AFFINITY_TRAFFIC_ANALYSIS_H

#include "affinity/traffic/network.h"
#include "affinity/traffic/timeline.h"
#include "affinity/traffic/verdict.h"

#include <stdio.h>

enum {
    MOST_FOLDS = 4,
    MOST_NODE_SIZES = 25
};

/* The share of all bytes that is reached at 1, 2, 3, ... */
struct curve {
    double *shares;
    unsigned count;
};

/* The ranks, folded onto a grid. */
struct fold {
    struct grid grid;
    struct curve within_distance;
    double locality;
};

/* Over the ranks that send anything. */
struct spread {
    double mean;
    unsigned most;
};

struct analysis {
    const struct traffic *traffic;
    const char *const *paths;
    size_t path_count;

    struct fold folds[MOST_FOLDS]; /* in 1, 2 and 3 dimensions, and then the user's */
    unsigned fold_count;
    struct spread selectivity;
    struct spread peers;
    struct curve to_heaviest_partners;
    double leaving[MOST_NODE_SIZES]; /* the share that leaves nodes of 1, 2, 4, ... ranks */
    unsigned node_size_count;

    /* The caller fills these. */
    struct verdict verdict;
    struct waiting *waiting; /* of each rank; NULL without a timeline */
    unsigned node_count;
    unsigned network_count;
    struct network_load networks[NETWORK_COUNT];
    bool has_boundary[BOUNDARY_COUNT]; /* none, without a placement */
    struct crossing crossing;
    double crossing_switches; /* likewise, if the verdict has any */
};

/* For an analysis that has its traffic. Without bytes there are no measures. `own_grid` may be
 * without dimensions. */
void analysis_measure(struct analysis *analysis, const struct grid *own_grid);
void analysis_clear(struct analysis *analysis);

extern const char *const network_names[NETWORK_COUNT];

/* For a timeline: whom a rank has waited for most, as in "rank 3 40%, collectives 2%". */
void analysis_write_awaited(FILE *stream, const struct waiting *waiting);

/* The ranks by their share of waiting, the largest first. The caller frees the array. */
unsigned *analysis_list_by_waiting(const struct analysis *analysis);

/* The text is the verdict, the waiting and then the measures, which the page has too. */
void analysis_write_waiting(FILE *stream, const struct analysis *analysis);
void analysis_write_measures(FILE *stream, const struct analysis *analysis);

void analysis_write_text(FILE *stream, const struct analysis *analysis);
void analysis_write_json(FILE *stream, const struct analysis *analysis);
void analysis_write_html(FILE *stream, const struct analysis *analysis);

#endif
