/* srun's half of the work: which node each rank goes to, and the srun that will put it there. */
#ifndef SPANK_DECIDE_PLACING_H
#define SPANK_DECIDE_PLACING_H

#include "spank/decide/inner_step.h"

/* Makes it a step with all the job's CPUs on its nodes, and with the layout's ranks on each. A
 * request that does not fit is refused here, except on one node: that needs no probe, and the node
 * itself will refuse. Where Slurm's layout stands, it only orders the ranks and takes over the
 * binding of GPUs. Also false for a fact that is missing. */
bool placing_arrange(struct inner_step *step, struct error *error);

#endif
