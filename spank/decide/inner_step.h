/* The step that an inner srun is to launch, while its command line is being written. */
#ifndef SPANK_DECIDE_INNER_STEP_H
#define SPANK_DECIDE_INNER_STEP_H

#include "spank/decide/decision.h"
#include "spank/decide/relaunch.h"
#include "spank/decide/step_size.h"

struct inner_step {
    const struct command_line *line;
    const struct srun_options *srun;
    const struct facts *facts;    /* the job is known */
    const struct step_size *size; /* NULL where Slurm's layout stands */
    bool is_component;            /* of a heterogeneous step */
    bool only_describes;          /* for `lama explore` */

    struct ticket ticket;
    struct relaunch relaunch;
    struct decision *decision; /* takes messages, and the request for a fact that is missing */
};

#endif
