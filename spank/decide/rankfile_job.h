/* A rankfile's hosts as Slurm's nodes, which it may spell by NodeName, NodeAddr or NodeHostname.
 * For a stand-alone srun, +n0, localhost and their like are nodes beside those that it names. */
#ifndef SPANK_DECIDE_RANKFILE_JOB_H
#define SPANK_DECIDE_RANKFILE_JOB_H

#include "spank/decide/inner_step.h"

/* Adds the options with which a stand-alone srun asks for whole nodes. A host that the cluster does
 * not have is refused with its line. */
bool rankfile_job_ask(struct relaunch *relaunch, const struct srun_options *srun,
                      const struct facts *facts, struct error *error);

/* Copies the facts' rankfile, and turns every host that is one of the step's candidates into its
 * +nN among them. The caller frees the copy's entries either way, and nothing else of it. */
bool rankfile_job_resolve(struct rankfile *rankfile, const struct inner_step *step,
                          struct error *error);

#endif
