/* A grid or traffic order in a step whose nodes and CPUs are Slurm's choice (--exact, or the user's
 * --distribution). A probe with the step's own options shows that choice, and the ranks are then
 * permuted over those places. */
#ifndef SPANK_SRUN_PERMUTATION_H
#define SPANK_SRUN_PERMUTATION_H

#include "spank/srun/placing.h"

/* Makes `relaunch` a step with as many tasks on each node, and the ranks in their new order. */
bool permutation_arrange(struct placing *placing, struct relaunch *relaunch, struct error *error);

#endif
