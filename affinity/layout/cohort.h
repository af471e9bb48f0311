/* Nodes with the same topology and the same allowed CPUs take ranks alike, so the work is done once
 * for each such cohort. A plan for a thousand equal nodes computes one sweep. */
#ifndef AFFINITY_LAYOUT_COHORT_H
#define AFFINITY_LAYOUT_COHORT_H

#include "affinity/layout/counters.h"
#include "affinity/layout/sweep.h"

struct cohort {
    const struct machine *machine; /* its first node */
    struct selection selection;
    struct groups groups;
    struct sweep sweep;
    struct counters *counters;
    unsigned first_binding; /* where its groups start among the layout's bindings */

    /* The positions that take a rank in the present pass, and the run of them whose turn it is. */
    struct position *pass;
    unsigned pass_length;
    unsigned run_start;
    unsigned run_end;
};

struct cohorts {
    unsigned count;
    struct cohort **list;
    unsigned node_count;
    struct cohort **of_node;
};

/* Borrows the machines. False without memory; clear the cohorts either way. */
bool cohorts_make(struct cohorts *cohorts, const struct machine *machines, unsigned node_count,
                  const struct request *request);

void cohorts_clear(struct cohorts *cohorts);

/* Makes the next pass one over the whole sweep. */
void cohort_rewind(struct cohort *cohort);

/* Charges a pass, and drops from it the positions that a limit refuses. Counters only grow, so
 * later passes need not try those again. */
void cohort_apply_limits(struct cohort *cohort);

#endif
