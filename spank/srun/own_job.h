/* The job that a stand-alone srun has made (spank/decide/stand_alone.h). */
#ifndef SPANK_SRUN_OWN_JOB_H
#define SPANK_SRUN_OWN_JOB_H

#include "common/error.h"
#include "spank/decide/invocation.h"

/* Has this srun's own step hold nothing. Call it before srun reads its variables. */
void own_job_yield(void);

/* Runs the inner srun, ends the job as plain srun would, and exits with the inner one's status.
 * Returns, with false, only if it cannot be started. */
bool own_job_run_inner(unsigned job_id, struct invocation *inner, struct error *error);

/* Ends the job as failed, and exits with the error. */
_Noreturn void own_job_give_up(unsigned job_id, const struct error *error);

#endif
