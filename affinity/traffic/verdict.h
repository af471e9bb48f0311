/* Whether a new order of the ranks would help (docs/traffic.md, "The verdict"). */
#ifndef AFFINITY_TRAFFIC_VERDICT_H
#define AFFINITY_TRAFFIC_VERDICT_H

#include "affinity/traffic/switches.h"

#include <stdio.h>

/* For traffic that --lama-traffic cannot read as it is. */
#define CONVERTED_PATH "traffic.csv"

enum verdict_basis {
    BASIS_REQUEST,   /* the nodes and the request on the command line */
    BASIS_SPREAD,    /* those nodes, where there is no request */
    BASIS_RECORDING, /* where the ranks ran */
    BASIS_GUESS
};

struct verdict {
    /* The caller fills these, and frees the command and the places. */
    enum verdict_basis basis;
    unsigned node_count;
    bool needs_conversion; /* before srun can read the traffic */
    char *command;         /* that runs the program in the new order */

    unsigned *places; /* NULL without METIS */
    double bytes;
    struct leaving before;
    struct leaving after;
    bool has_switches;
    bool helps;
};

/* `traffic` is what srun would order by, and `locations` are where its ranks are now. */
void verdict_reach(struct verdict *verdict, const struct traffic *traffic,
                   const struct location *locations, const struct switches *switches);

/* A few sentences, without the command. */
void verdict_write(FILE *stream, const struct verdict *verdict);

#endif
