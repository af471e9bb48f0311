/* Asks the controller about a job, and Slurm's library about lists of hosts. */
#ifndef SPANK_SRUN_JOB_H
#define SPANK_SRUN_JOB_H

#include "spank/decide/command_line.h"
#include "spank/decide/facts.h"

/* For the id of a heterogeneous job, it loads one of the components. */
bool job_load(struct job *job, unsigned id, unsigned het_group, struct error *error);

/* Expands -w or -F, and -x, into empty lists. False without memory. */
bool host_lists_read(struct words *required, struct words *excluded,
                     const struct command_line *line);

#endif
