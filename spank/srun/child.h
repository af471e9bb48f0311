/* Starting srun, or another program, from within srun. */
#ifndef SPANK_SRUN_CHILD_H
#define SPANK_SRUN_CHILD_H

#include "common/error.h"
#include "spank/decide/invocation.h"

/* Replaces this srun. Returns, with false, only on failure. */
bool child_replace(struct invocation *invocation, struct error *error);

struct child_result {
    int wait_status;
    int interruption; /* the last signal that we got of those that end srun, or 0 */
    char *output;     /* where it was captured; the caller frees it */
};

/* Runs `program`, or srun itself for NULL, to its end, and passes on the signals that we get
 * meanwhile. With `seconds` of 0 it shares our streams and takes as long as it takes. Otherwise its
 * output and errors are captured, and it is killed when the time is up, which leaves no output. */
bool child_run(const char *program, struct invocation *invocation, unsigned seconds,
               struct child_result *result, struct error *error);

/* Ends the watchdog that srun forks. If it outlived us, it would record the job as cancelled. */
void child_end_shepherd(void);

#endif
