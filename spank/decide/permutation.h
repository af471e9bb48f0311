/* A grid or traffic order in a step whose nodes and CPUs are Slurm's choice (--exact, or the user's
 * --distribution). A probe with the step's own options shows that choice, and the ranks are then
 * permuted over those places. */
#ifndef SPANK_DECIDE_PERMUTATION_H
#define SPANK_DECIDE_PERMUTATION_H

#include "spank/decide/inner_step.h"

/* Makes it a step with as many tasks on each node, and the ranks in their new order. */
bool permutation_arrange(struct inner_step *step, const struct request *request,
                         struct error *error);

#endif
