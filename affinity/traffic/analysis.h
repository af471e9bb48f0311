/* All that `lama traffic` says of some traffic (docs/traffic.md, "The measures"). */
#ifndef AFFINITY_TRAFFIC_ANALYSIS_H
#define AFFINITY_TRAFFIC_ANALYSIS_H

#include "affinity/traffic/network.h"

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
    unsigned node_count;
    struct network_load networks[NETWORK_COUNT];
    bool has_boundary[BOUNDARY_COUNT]; /* none, without a placement */
    struct crossing crossing;
};

/* For an analysis that has its traffic, with some bytes. `own_grid` may be without dimensions. */
void analysis_measure(struct analysis *analysis, const struct grid *own_grid);
void analysis_clear(struct analysis *analysis);

extern const char *const network_names[NETWORK_COUNT];

/* As in "1.5 GB". */
struct amount {
    char text[32];
};
struct amount amount_of_bytes(double bytes);

void analysis_write_text(FILE *stream, const struct analysis *analysis);
void analysis_write_json(FILE *stream, const struct analysis *analysis);
void analysis_write_html(FILE *stream, const struct analysis *analysis);

#endif
