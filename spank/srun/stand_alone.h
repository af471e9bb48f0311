/* A stand-alone srun that has its job, and lets an inner srun launch the tasks.
 *
 * The outer srun must stay: it answers the controller's pings, without which InactiveLimit ends the
 * job. It has created a step by now, which is never launched and goes with the job. */
#ifndef SPANK_SRUN_STAND_ALONE_H
#define SPANK_SRUN_STAND_ALONE_H

#include "spank/compat.h"
#include "spank/srun/relaunch.h"
#include "spank/srun/wishes.h"

/* Whether the outer srun's step must hold nothing, so that the inner one needs no --overlap: with
 * --gpus on several nodes, that option gives a step too few GPUs (22.05 to 26.05). */
bool stand_alone_must_yield(const struct command_line *line, const struct wishes *wishes);

/* Makes it so. Call it before srun reads its variables. */
void stand_alone_yield(void);

/* Whether the outer srun's own step is on one node, with the user's tasks and all the job's CPUs.
 */
bool stand_alone_step_suffices(spank_t spank, const struct wishes *wishes, bool step_is_exact);

/* Makes the user's command line that of a step in the outer srun's job. */
void stand_alone_make_step(struct relaunch *inner, unsigned job_id, bool outer_yields);

/* Runs the inner srun, ends the job as plain srun would, and exits with the inner one's status. */
_Noreturn void stand_alone_run_inner(unsigned job_id, struct relaunch *inner);

/* Ends the job as failed, and exits with the error. */
_Noreturn void stand_alone_give_up(unsigned job_id, const struct error *error);

#endif
