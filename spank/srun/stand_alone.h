/* A stand-alone srun that has its job, and lets an inner srun launch the tasks.
 *
 * The outer srun must stay: it answers the controller's pings, without which InactiveLimit ends the
 * job. It has created a step by now, which is never launched and goes with the job. */
#ifndef SPANK_SRUN_STAND_ALONE_H
#define SPANK_SRUN_STAND_ALONE_H

#include "spank/compat.h"
#include "spank/srun/relaunch.h"
#include "spank/srun/wishes.h"

/* Adds what the outer srun needs so that its idle step holds nothing that the inner one wants. */
void stand_alone_prepare_outer(struct relaunch *outer, const struct wishes *wishes);

/* Whether the outer srun's own step is on one node, and has all the job's CPUs there. */
bool stand_alone_step_suffices(spank_t spank);

/* Runs the inner srun, ends the job as plain srun would, and exits with the inner one's status. */
_Noreturn void stand_alone_run_inner(unsigned job_id, struct relaunch *inner);

/* Ends the job as failed, and exits with the error. */
_Noreturn void stand_alone_give_up(unsigned job_id, const struct error *error);

#endif
