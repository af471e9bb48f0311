/* When the ranks computed, waited and sent (docs/traffic.md, "The timeline"). Times are seconds. */
#ifndef AFFINITY_TRAFFIC_TIMELINE_H
#define AFFINITY_TRAFFIC_TIMELINE_H

#include "affinity/traffic/sheet.h"

#include <stdio.h>

/* In the place of a rank or a process. */
enum {
    PARTY_NONE = -3,
    PARTY_COLLECTIVE,
    PARTY_OTHER
};

struct timed_span {
    unsigned rank;
    double start;
    double length;
    double waited;
    int awaited;
    int destination;
    double bytes;
    double messages;
    int process; /* of lama-vrun */
};

struct wait {
    unsigned rank;
    int awaited;
    double seconds;
};

/* Starts as {0}. */
struct timeline {
    struct timed_span *spans; /* by rank, and then by time */
    size_t span_count;
    struct wait *waits;
    size_t wait_count;
};

/* Each reads the present row, of a job with so many ranks. */
bool timeline_read_span(struct timeline *timeline, const struct sheet *sheet, unsigned rank_count,
                        struct error *error);
bool timeline_read_wait(struct timeline *timeline, const struct sheet *sheet, unsigned rank_count,
                        struct error *error);

/* After the last row. It puts each rank's longest waits first. */
void timeline_sort(struct timeline *timeline);

void timeline_clear(struct timeline *timeline);

/* As in "rank 3". */
struct party {
    char text[sizeof "rank -2147483648"];
};
struct party party_name(int party);

/* A rank's sums. */
struct waiting {
    double seconds;
    double waited;
    double in_collectives;
    const struct wait *waits;
    unsigned wait_count;
};

/* One for each rank. The caller frees the array. */
struct waiting *timeline_sum(const struct timeline *timeline, unsigned rank_count);

static inline double waiting_share(const struct waiting *waiting)
{
    return waiting->seconds > 0 ? waiting->waited / waiting->seconds : 0;
}

#endif
