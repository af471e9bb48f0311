/* A rankfile's hosts as Slurm's nodes, which it may spell by NodeName, NodeAddr or NodeHostname.
 * For a stand-alone srun, +n0, localhost and their like are nodes beside those that it names. */
#ifndef SPANK_SRUN_RANKFILE_JOB_H
#define SPANK_SRUN_RANKFILE_JOB_H

#include "affinity/request/rankfile.h"
#include "spank/srun/relaunch.h"
#include "spank/srun/wishes.h"

/* Adds the options with which a stand-alone srun asks for whole nodes. A host that the cluster does
 * not have is refused with its line. */
bool rankfile_job_ask(struct relaunch *relaunch, const struct wishes *wishes,
                      const struct rankfile *rankfile, struct error *error);

/* Turns every host that is one of the step's `nodes` into its +nN among them. */
bool rankfile_job_resolve(struct rankfile *rankfile, const struct wishes *wishes,
                          const struct words *nodes, struct error *error);

#endif
