/* The GPUs that a step can count on. Which of its job's it gets, Slurm decides only later. */
#ifndef SPANK_DECIDE_GPUS_H
#define SPANK_DECIDE_GPUS_H

#include "spank/decide/inner_step.h"

/* Sets `gpus` for each candidate: so many of the job's as the step will get there. Call
 * gpus_free() either way. */
bool gpus_give_machines(struct machine *machines, const struct inner_step *step,
                        struct error *error);

/* Makes those counts come true, where the step asks only for a total. */
void gpus_ask_evenly(struct inner_step *step);

/* For a step that drops --ntasks-per-gpu: asks for the GPUs that this implied. */
void gpus_keep_count(struct inner_step *step);

/* Takes a binding that follows the CPUs away from Slurm, which would answer it too early and, with
 * a device cgroup, for good. The nodes answer it from the ticket. */
void gpus_take_over_binding(struct inner_step *step);

void gpus_free(struct machine *machines, const struct step_size *size);

/* Steps that overlap would each get the same few of the job's GPUs, and so could not divide them.
 */
bool gpus_check_all_are_asked(const struct inner_step *step, struct error *error);

#endif
