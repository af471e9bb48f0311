/* The job that a stand-alone srun needs for a rankfile: whole nodes, which are those that it names
 * and as many more as its relative hosts count up to. */
#ifndef SPANK_SRUN_RANKFILE_JOB_H
#define SPANK_SRUN_RANKFILE_JOB_H

#include "affinity/request/rankfile.h"
#include "spank/srun/relaunch.h"
#include "spank/srun/wishes.h"

/* Adds options to `relaunch`. A host that the cluster does not have is refused with its line. */
bool rankfile_job_ask(struct relaunch *relaunch, const struct wishes *wishes,
                      const struct rankfile *rankfile, struct error *error);

#endif
