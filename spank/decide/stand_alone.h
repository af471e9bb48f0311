/* A stand-alone srun that has its job, and may let an inner srun launch the tasks.
 *
 * The outer srun must stay: it answers the controller's pings, without which InactiveLimit ends the
 * job. It has created a step by then, which is never launched and goes with the job. */
#ifndef SPANK_DECIDE_STAND_ALONE_H
#define SPANK_DECIDE_STAND_ALONE_H

#include "spank/decide/facts.h"
#include "spank/decide/relaunch.h"
#include "spank/decide/srun_options.h"

/* Whether the outer srun's step must hold nothing, so that the inner one needs no --overlap: with
 * --gpus on several nodes, that option gives a step too few GPUs (22.05 to 26.05). */
bool stand_alone_must_yield(const struct command_line *line, const struct srun_options *srun);

/* Whether the outer srun's own step is on one node, with the user's tasks and all the job's CPUs.
 * `line` includes the options that we have added. */
bool stand_alone_step_suffices(const struct own_step *own, const struct command_line *line,
                               const struct srun_options *srun);

/* Makes the user's command line that of a step in the outer srun's job. */
void stand_alone_make_step(struct relaunch *inner, const struct own_step *own, bool outer_yields);

/* For where Slurm's layout stands. With a task on each node, a stand-alone srun's default
 * distribution is block, and that of a step in a job is cyclic. */
void stand_alone_keep_distribution(struct relaunch *inner, const struct own_step *own);

#endif
