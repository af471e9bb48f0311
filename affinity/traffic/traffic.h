/* What the ranks of a job have sent each other, in memory proportional to the pairs. */
#ifndef AFFINITY_TRAFFIC_TRAFFIC_H
#define AFFINITY_TRAFFIC_TRAFFIC_H

#include "affinity/layout/location.h"

struct flow {
    unsigned source;
    unsigned destination;
    double bytes;
    double messages; /* 0 if they are not known */
};

/* Starts as {0}. */
struct traffic {
    unsigned rank_count;
    bool states_rank_count; /* if not, there may be higher ranks that are silent */
    double seconds;         /* of the run; 0 if that is not known */
    double collective_bytes;
    struct flow *flows;
    size_t flow_count;
    size_t flow_room;
    double bytes; /* of all flows, once they are sorted */
};

/* Drops one without bytes, or from a rank to itself, but counts its ranks. */
void traffic_add(struct traffic *traffic, struct flow flow);
void traffic_add_all(struct traffic *traffic, const struct traffic *more);

/* By source and destination, with one flow for each pair. All that follows needs this. */
void traffic_sort(struct traffic *traffic);

/* Where the flows of the source of `first` end. */
size_t traffic_end_of_source(const struct traffic *traffic, size_t first);

/* Of each rank that sends to all others, takes away what it sends to every one. That is the mark of
 * collectives in a matrix, and no placement changes it. */
void traffic_subtract_floor(struct traffic *traffic);

/* The share of the bytes that crosses each boundary. `places` has each rank's location; NULL if
 * that is its own number. */
struct crossing {
    double shares[BOUNDARY_COUNT];
};
struct crossing traffic_cross(const struct traffic *traffic, const struct location *locations,
                              const unsigned *places);

void traffic_clear(struct traffic *traffic);

#endif
