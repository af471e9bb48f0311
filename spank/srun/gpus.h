/* The GPUs that a step can count on. Which of its job's it gets, Slurm decides only later. */
#ifndef SPANK_SRUN_GPUS_H
#define SPANK_SRUN_GPUS_H

#include "affinity/machine/machine.h"
#include "spank/srun/extent.h"

/* Sets `allowed_gpus` for each candidate. False without memory; withdraw them either way. */
bool gpus_offer(struct machine *machines, const struct extent *extent,
                const struct command_line *line, const struct wishes *wishes);

void gpus_withdraw(struct machine *machines, const struct extent *extent);

#endif
