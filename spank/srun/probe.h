/* Asks a job's nodes for their topology and the job's CPUs there. The controller knows neither NUMA
 * domains nor caches, so this takes a step of its own, whose tasks end in the plugin. */
#ifndef SPANK_SRUN_PROBE_H
#define SPANK_SRUN_PROBE_H

#include "spank/srun/job.h"
#include "spank/srun/relaunch.h"
#include "spank/survey.h"

/* Makes the survey cover `names`: from the job's memo, and by a probe of the nodes that it lacks.
 * A stand-alone srun's job has no second step, and so no memo. */
bool probe_nodes(struct survey *survey, const struct job *job, const struct words *names,
                 const struct command_line *line, unsigned seconds, struct error *error);

/* Fills an empty survey with the nodes, tasks and CPUs that Slurm would give this step. Like the
 * step, the probe waits until those are free. */
bool probe_step(struct survey *survey, const struct job *job, const struct relaunch *step,
                struct error *error);

#endif
