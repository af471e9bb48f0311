/* Runs the probes of spank/decide/probe_step.h, and reads the nodes' answers. */
#ifndef SPANK_SRUN_PROBE_H
#define SPANK_SRUN_PROBE_H

#include "spank/decide/command_line.h"
#include "spank/decide/facts.h"
#include "spank/decide/invocation.h"

/* Makes the survey cover `names`: from the job's node cache, and by a probe of the nodes that it
 * lacks. A stand-alone srun's job has no second step, and so no cache. */
bool probe_nodes(struct survey *survey, const struct job *job, const struct words *names,
                 const struct command_line *line, unsigned seconds, struct error *error);

/* Fills an empty survey with the answers to this probe of a step. */
bool probe_step(struct survey *survey, const struct job *job, struct invocation *probe,
                struct error *error);

#endif
