/* Remembers a job's survey between its steps, in ${TMPDIR:-/tmp}/lama-UID/CLUSTER-JOB.D, where D
 * is 1 with devices and 0 without. The cache is only ever a saving: one that is missing, damaged or
 * from another run of the job is passed over, and one that cannot be written is done without. */
#ifndef SPANK_SRUN_NODE_CACHE_H
#define SPANK_SRUN_NODE_CACHE_H

#include "spank/decide/facts.h"

/* Fills an empty survey, or leaves it empty. */
void node_cache_read(const struct job *job, struct survey *survey);

/* Also removes this user's caches that are more than a day old. */
void node_cache_write(const struct job *job, const struct survey *survey);

#endif
