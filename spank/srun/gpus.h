/* The GPUs that a step can count on. Which of its job's it gets, Slurm decides only later. */
#ifndef SPANK_SRUN_GPUS_H
#define SPANK_SRUN_GPUS_H

#include "spank/srun/placing.h"

/* Sets `gpus` for each candidate: so many of the job's as the step will get there. False
 * without memory; withdraw them either way. */
bool gpus_offer(struct machine *machines, const struct placing *placing);

/* Makes those counts come true, where the step asks only for a total. */
void gpus_ask_evenly(const struct placing *placing, struct relaunch *relaunch);

/* For a step that drops --ntasks-per-gpu: asks for the GPUs that this implied. */
void gpus_keep_count(const struct placing *placing, struct relaunch *relaunch);

/* Takes a binding that follows the CPUs away from Slurm, which would answer it too early and, with
 * a device cgroup, for good. The nodes answer it from the ticket. */
void gpus_take_over_binding(struct placing *placing, struct relaunch *relaunch);

void gpus_withdraw(struct machine *machines, const struct extent *extent);

#endif
