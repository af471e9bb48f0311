#include "spank/srun/own_job.h"

#include "spank/plugin.h"
#include "spank/srun/child.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* As a variable, --overlap is allowed beside --exclusive. */
void own_job_yield(void)
{
    setenv("SLURM_OVERLAP", "1", 1);
    setenv("SLURM_STEP_GRES", "none", 1);
}

/* The controller tells the outer srun that its job is over, and that would say so. */
static void end_job(unsigned job_id, uint32_t wait_status)
{
    int null = open("/dev/null", O_WRONLY | O_CLOEXEC);

    if (null >= 0)
        dup2(null, STDERR_FILENO);
    compat_complete_job(job_id, wait_status);
    child_end_shepherd();
}

void own_job_give_up(unsigned job_id, const struct error *error)
{
    int status = client_complain(error);

    end_job(job_id, W_EXITCODE(EXIT_FAILURE, 0));
    exit(status);
}

bool own_job_run_inner(unsigned job_id, struct invocation *inner, struct error *error)
{
    struct child_result result;

    if (!child_run(NULL, inner, 0, &result, error))
        return false;

    /* srun, like a shell, reports a signal as 128 and its number. NO_VAL means cancelled. */
    int status = WIFSIGNALED(result.wait_status) ? 128 + WTERMSIG(result.wait_status)
                                                 : WEXITSTATUS(result.wait_status);
    bool by_signal = status > 128 && status <= 128 + SIGRTMAX;
    if (by_signal && result.interruption == SIGINT)
        end_job(job_id, NO_VAL);
    else
        end_job(job_id,
                (uint32_t)(by_signal ? W_EXITCODE(0, status - 128) : W_EXITCODE(status, 0)));
    exit(status);
}
