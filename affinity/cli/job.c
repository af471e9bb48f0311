#include "affinity/cli/job.h"

#include "affinity/bounds.h"
#include "affinity/cli/job_record.h"
#include "affinity/cli/slurm_command.h"
#include "affinity/layout/srun_pipe.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool find_record(struct words *record, const char *id, struct error *error)
{
    if (job_record_load(record, id, error))
        return true;
    if (text_after(error->text, "cannot look up"))
        error_append(error, ". --node plans without Slurm");
    return false;
}

static bool check_record(const struct words *record, const char *id, struct error *error)
{
    struct quoted partition = text_quote(job_record_get(record, "Partition"));

    *strchrnul(partition.text, ',') = '\0';
    if (*job_record_get(record, "HetJobId"))
        error_unmet(error, "job %s is heterogeneous, and a plan is for one kind of step", id);
    else if (job_record_check_running(record, id, error))
        return true;
    error_append(error, ". --partition=%s plans on whole nodes, without a job", partition.text);
    return false;
}

/* srun would lower --nodes to the number of ranks first, and so might not refuse it. */
static bool check_size(const struct words *record, const char *id, unsigned node_count,
                       struct error *error)
{
    unsigned own_count;

    return !text_to_number(job_record_get(record, "NumNodes"), MOST_NODES, &own_count) ||
           node_count <= own_count ||
           error_unmet(error, "job %s has only %u node%s. Lower --nodes", id, own_count,
                       text_plural(own_count));
}

/* Slurm writes 0, "*" or "N/A" for what the job has not asked for. */
static void set_count(struct words *variables, const char *name, const char *text, unsigned least)
{
    unsigned count;

    if (text && text_scan_number(&text, MOST_RANKS, &count) && count >= least)
        words_add_format(variables, "%s=%u", name, count);
}

/* From a list such as "gres:gpu:a100:2", or since 23.02 "cpu=4,gres/gpu=2". NULL if it has none. */
static const char *find_gpu_count(const char *list)
{
    const char *gpu = strstr(list, "gpu");
    const char *count = gpu ? strchrnul(gpu, ',') : NULL;

    while (count != gpu && !strchr(":=", count[-1]))
        count--;
    return count;
}

/* Those of the job's variables that bear on a step's plan. In 22.05, the record does not tell
 * --cpus-per-task=1 from none. */
static void recall_variables(struct words *variables, const struct words *record)
{
    const char *per_task = job_record_get(record, "TresPerTask");
    const char *threads = strrchr(job_record_get(record, "ReqB:S:C:T"), ':');
    const char *gpu_bind = strstr(job_record_get(record, "TresBind"), "gpu:");

    set_count(variables, "SLURM_NTASKS", job_record_get(record, "NumTasks"), 1);
    set_count(variables, "SLURM_NTASKS_PER_NODE", job_record_get(record, "NtasksPerN:B:S:C"), 1);
    set_count(variables, "SLURM_CPUS_PER_TASK", job_record_get(record, "CPUs/Task"),
              strstr(per_task, "cpu") ? 1 : 2);
    set_count(variables, "SLURM_THREADS_PER_CORE", threads ? threads + 1 : NULL, 1);
    set_count(variables, "SLURM_GPUS", find_gpu_count(job_record_get(record, "TresPerJob")), 1);
    set_count(variables, "SLURM_GPUS_PER_SOCKET",
              find_gpu_count(job_record_get(record, "TresPerSocket")), 1);
    set_count(variables, "SLURM_GPUS_PER_TASK", find_gpu_count(per_task), 1);
    set_count(variables, "SLURM_NTASKS_PER_GPU", job_record_get(record, "NtasksPerTRES"), 1);
    if (gpu_bind)
        words_add_format(variables, "SLURM_GPU_BIND=%.*s",
                         (int)strcspn(gpu_bind + strlen("gpu:"), "+"), gpu_bind + strlen("gpu:"));
}

static void list_variables(struct words *variables, const struct words *record)
{
    const char *own_job = getenv("SLURM_JOB_ID");

    if (own_job && strcmp(own_job, job_record_get(record, "JobId")) == 0) {
        words_add_all(variables, environ);
        return;
    }
    slurm_variables_outside_job(variables);
    recall_variables(variables, record);
}

/* A rankfile is left out, since srun would read it, and a pipe can be read only once. */
static void list_options(struct words *words, struct options options)
{
    options.values[OPTION_RANKFILE] = NULL;
    options_spell_for_srun(&options, words);
}

/* The plugin looks only at a step with a request, and `omp` makes one that changes no layout. With
 * --immediate it does not wait for silent nodes. */
void job_add_describing_srun(struct words *arguments, const struct words *options,
                             struct words *variables)
{
    words_add(arguments, "srun");
    words_add(arguments, "--lama-omp");
    words_add(arguments, "--immediate");
    words_add_all(arguments, options->items);
    words_add(arguments, "/bin/false");
    variables_set(variables, DESCRIBE_VARIABLE, DESCRIBE_JOB);
    arguments->incomplete |= options->incomplete || variables->incomplete;
}

/* srun words these for one who has typed its command line. */
static void reword_refusal(struct error *error)
{
    static const struct {
        const char *part;
        const char *text;
    } refusals[] = {
        {"unrecognized option '--lama-omp'",
         "the LAMA plugin is not enabled on this host. --node plans without it"},
        {"does not let srun start again", "with 'relaunch = no' in the site file, srun does not "
                                          "ask the nodes. --node plans without that"},
        {"--distribution and SLURM_HOSTFILE",
         "here srun leaves each rank's node to Slurm, which a plan cannot foresee. Unset "
         "SLURM_DISTRIBUTION, SLURM_EXACT and SLURM_HOSTFILE to let the map choose"},
    };

    for (size_t i = 0; i < ARRAY_LENGTH(refusals); i++)
        if (strstr(error->text, refusals[i].part))
            error_unmet(error, "%s", refusals[i].text);
}

char *job_finish_describing(struct slurm_command *command, unsigned seconds,
                            struct described_job *job, struct error *error)
{
    char *output = slurm_command_finish(command, seconds, error);

    *job = (struct described_job){0};
    if (!output)
        reword_refusal(error);
    if (!output || job_pipe_read(output, job))
        return output;
    free(output);
    error_unmet(error, "the plugin is of another release than the lama command");
    return NULL;
}

static bool ask_srun(struct real_nodes *nodes, const struct words *options, struct words *variables,
                     struct error *error)
{
    struct words arguments = {0};
    struct described_job job = {0};
    struct slurm_command command;

    job_add_describing_srun(&arguments, options, variables);

    char *output = slurm_command_start(&command, &arguments, variables->items, error)
                       ? job_finish_describing(&command, JOB_DESCRIBE_SECONDS, &job, error)
                       : NULL;
    bool is_described = output != NULL;
    for (unsigned i = 0; is_described && i < job.node_count; i++)
        is_described = real_nodes_add(nodes, &job.nodes[i]) ||
                       error_unmet(error, "the description of a node is damaged");
    if (is_described)
        real_nodes_set_terms(nodes, &job.terms);
    free(job.nodes);
    free(output);
    words_clear(&arguments);
    return is_described;
}

bool job_load_nodes(struct real_nodes *nodes, const char *id, const struct options *options,
                    unsigned node_count, unsigned rank_count, struct error *error)
{
    struct words record = {0};
    struct words variables = {0};
    struct words step = {0};
    bool loaded = find_record(&record, id, error) && check_record(&record, id, error) &&
                  check_size(&record, id, node_count, error);

    if (loaded) {
        list_variables(&variables, &record);
        list_options(&step, *options);
        words_add_format(&step, "--jobid=%s", job_record_get(&record, "JobId"));
        if (node_count)
            words_add_format(&step, "--nodes=%u", node_count);
        if (rank_count)
            words_add_format(&step, "--ntasks=%u", rank_count);
        loaded = ask_srun(nodes, &step, &variables, error) ||
                 error_unmet(error, "srun cannot describe job %s: %s", id, error->text);
    }
    words_clear(&step);
    words_clear(&variables);
    words_clear(&record);
    return loaded;
}
