/* Finds out the facts that decisions ask for, from Slurm, the nodes, files and `lama`. */
#ifndef SPANK_SRUN_LOOK_UP_H
#define SPANK_SRUN_LOOK_UP_H

#include "spank/decide/asked.h"
#include "spank/decide/decision.h"

/* Adds the decision's fact to the facts, which keep it to the end of srun. */
bool look_up(struct facts *facts, struct decision *decision, const struct asked *asked,
             struct error *error);

#endif
