/* All that traffic files hold. */
#ifndef AFFINITY_TRAFFIC_RECORDS_H
#define AFFINITY_TRAFFIC_RECORDS_H

#include "affinity/traffic/timeline.h"
#include "affinity/traffic/traffic.h"

/* Starts as {0}. The number of ranks, the time and the sum of the collectives are in `own`. */
struct records {
    struct traffic own;         /* the program's messages and one-sided operations */
    struct traffic collectives; /* those of their messages whose receivers are known */
    struct traffic exchanges;   /* the blocks of Alltoall and its kin */

    /* Of the first recording that has them. */
    char **nodes; /* each rank's, or NULL; foreign text */
    unsigned named_ranks;
    struct timeline timeline;
};

/* Adds up the traffic, and takes over the rest. Fails if the part is of another job. */
bool records_add(struct records *records, struct records *part, const char *path,
                 struct error *error);

/* The program's own traffic with some more, sorted. */
struct traffic records_join(const struct records *records, const struct traffic *more);

void records_clear(struct records *records);

#endif
