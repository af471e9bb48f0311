/* Remembers a job's survey between its steps, in ${TMPDIR:-/tmp}/lama-UID/CLUSTER-JOB.D, where D
 * is 1 with devices and 0 without. A memo is
 * only ever a saving: one that is missing, damaged or from another run of the job is passed over,
 * and one that cannot be written is done without. */
#ifndef SPANK_SRUN_MEMO_H
#define SPANK_SRUN_MEMO_H

#include "spank/srun/job.h"
#include "spank/survey.h"

/* Fills an empty survey, or leaves it empty. */
void memo_recall(const struct job *job, struct survey *survey);

/* Also removes this user's memos that are more than a day old. */
void memo_store(const struct job *job, const struct survey *survey);

#endif
