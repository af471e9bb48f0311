/* srun's half of the work: which node each rank goes to, and the srun that will put it there. */
#ifndef SPANK_SRUN_PLACING_H
#define SPANK_SRUN_PLACING_H

#include "affinity/request/rankfile.h"
#include "spank/srun/extent.h"
#include "spank/srun/relaunch.h"

struct placing {
    const struct command_line *line;
    const struct wishes *wishes;
    const struct job *job;
    const struct extent *extent;     /* NULL where Slurm's layout stands */
    const struct rankfile *rankfile; /* or NULL */
    struct ticket ticket;
    unsigned probe_seconds;
    bool only_describes; /* print the step for `lama explore`, and exit */
};

/* Makes `relaunch` a step with all the job's CPUs on its nodes, and with the layout's ranks on
 * each. A request that does not fit is refused here, except on one node: that needs no probe, and
 * the node itself will refuse. Where Slurm's layout stands, it only orders the ranks and takes over
 * the binding of GPUs. */
bool placing_arrange(struct placing *placing, struct relaunch *relaunch, struct error *error);

#endif
