#include "spank/decide/stand_alone.h"

#include "common/text.h"
#include "spank/compat.h"

bool stand_alone_must_yield(const struct command_line *line, const struct srun_options *srun)
{
    return command_line_get(line, SRUN_GPUS) && srun->most_nodes != 1 && srun->tasks != 1;
}

static unsigned read_variable(const struct own_step *own, const char *name)
{
    const char *text = variables_get(own->variables, name);
    unsigned number = 0;

    if (text)
        text_to_number(text, UINT32_MAX, &number);
    return number;
}

/* With any of these, srun gives its step only the CPUs that it counts. */
static bool is_exact(const struct command_line *line)
{
    return command_line_get(line, SRUN_EXCLUSIVE) || command_line_get(line, SRUN_CPUS_PER_TASK) ||
           command_line_get(line, SRUN_TRES_PER_TASK) || command_line_get(line, SRUN_CPUS_PER_GPU);
}

bool stand_alone_step_suffices(const struct own_step *own, const struct command_line *line,
                               const struct srun_options *srun)
{
    unsigned long long cpus_per_task = read_variable(own, "SLURM_CPUS_PER_TASK");

    return own->node_count == 1 &&
           own->task_count == (srun->tasks ? srun->tasks : srun->tasks_per_node) &&
           (!is_exact(line) ||
            read_variable(own, "SLURM_JOB_CPUS_PER_NODE") == own->task_count * cpus_per_task);
}

void stand_alone_make_step(struct relaunch *inner, const struct own_step *own, bool outer_yields)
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
        variables_set(&inner->variables, of_the_job[i],
                      variables_get(own->variables, of_the_job[i]));
    relaunch_add_number(inner, SRUN_JOB_ID, own->job_id);
    relaunch_add(inner, SRUN_PROLOG, "none"); /* the outer srun has run it */
    if (!outer_yields)
        relaunch_add(inner, SRUN_OVERLAP, NULL);
}

/* From 26.05 the two differ, as only block follows the topology plugin's order of the nodes. */
void stand_alone_keep_distribution(struct relaunch *inner, const struct own_step *own)
{
    if (!SLURM_AT_LEAST(26, 5) || own->node_count < 2 || own->task_count != own->node_count ||
        command_line_get(inner->line, SRUN_DISTRIBUTION) ||
        variables_get(inner->line->variables, "SLURM_HOSTFILE"))
        return;
    relaunch_add(inner, SRUN_DISTRIBUTION, "block");
    relaunch_hide_change(inner, SRUN_DISTRIBUTION);
}
