#include "spank/srun/stand_alone.h"

#include "common/text.h"
#include "spank/plugin.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

bool stand_alone_must_yield(const struct command_line *line, const struct wishes *wishes)
{
    return command_line_get(line, SRUN_GPUS) && wishes->most_nodes != 1 && wishes->tasks != 1;
}

/* As a variable, --overlap is allowed beside --exclusive. */
void stand_alone_yield(void)
{
    setenv("SLURM_OVERLAP", "1", 1);
    setenv("SLURM_STEP_GRES", "none", 1);
}

static unsigned read_variable(const char *name)
{
    const char *text = getenv(name);
    unsigned number = 0;

    if (text)
        text_to_number(text, UINT32_MAX, &number);
    return number;
}

bool stand_alone_step_suffices(spank_t spank, const struct wishes *wishes, bool step_is_exact)
{
    uint32_t node_count = 0;
    uint32_t task_count = 0;

    spank_get_item(spank, S_JOB_NNODES, &node_count);
    spank_get_item(spank, S_JOB_TOTAL_TASK_COUNT, &task_count);
    if (node_count != 1 || task_count != (wishes->tasks ? wishes->tasks : wishes->tasks_per_node))
        return false;

    unsigned long long cpus_per_task = read_variable("SLURM_CPUS_PER_TASK");
    return !step_is_exact || read_variable("SLURM_JOB_CPUS_PER_NODE") == task_count * cpus_per_task;
}

void stand_alone_make_step(struct relaunch *inner, unsigned job_id, bool outer_yields)
{
    /* What would be wrong or noisy for a step, which has all the job's memory without an option. */
    static const enum srun_option for_the_job[] = {
        SRUN_EXCLUSIVE,  SRUN_BEGIN, SRUN_CORE_SPEC, SRUN_X11,
        SRUN_CONSTRAINT, SRUN_TIME,  SRUN_MEMORY,
    };
    /* srun sets these only for the job that it has made. */
    static const char *const of_the_job[] = {
        "SLURM_CLUSTER_NAME", "SLURM_JOB_CPUS_PER_NODE", "SLURM_JOB_NUM_NODES", "SLURM_JOB_NAME",
        "SLURM_JOB_GROUP",    "SLURM_SUBMIT_DIR",        "SLURM_SUBMIT_HOST",
    };

    for (size_t i = 0; i < ARRAY_LENGTH(for_the_job); i++)
        relaunch_drop(inner, for_the_job[i]);
    for (size_t i = 0; i < ARRAY_LENGTH(of_the_job); i++)
        variables_set(&inner->variables, of_the_job[i], getenv(of_the_job[i]));
    relaunch_add_number(inner, SRUN_JOB_ID, job_id);
    relaunch_add(inner, SRUN_PROLOG, "none"); /* the outer srun has run it */
    if (!outer_yields)
        relaunch_add(inner, SRUN_OVERLAP, NULL);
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

void stand_alone_give_up(unsigned job_id, const struct error *error)
{
    int status = client_complain(error);

    end_job(job_id, W_EXITCODE(EXIT_FAILURE, 0));
    exit(status);
}

void stand_alone_run_inner(unsigned job_id, struct relaunch *inner)
{
    struct child_result result;
    struct error error;

    struct invocation invocation = relaunch_finish(inner);
    if (!child_run(&invocation, 0, &result, &error))
        stand_alone_give_up(job_id, &error);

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
