#include "affinity/cli/observer.h"

#include "affinity/bounds.h"
#include "affinity/cli/command.h"
#include "affinity/cli/job_record.h"
#include "affinity/cli/slurm_command.h"
#include "affinity/doctor/observe.h"
#include "affinity/doctor/wire.h"
#include "affinity/traffic/allocate.h"
#include "common/text.h"
#include "common/variables.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

enum {
    SRUN_SECONDS = 60
};

/* The arguments of `lama observe`. The lists have commas. */
enum {
    ARGUMENT_SECONDS = 1,
    ARGUMENT_JOB,
    ARGUMENT_STEPS,
    ARGUMENT_HOST,
    ARGUMENT_ROOTS,
    ARGUMENT_COUNT
};

static void add_list(struct words *arguments, const struct words *list)
{
    char *joined = allocated(words_join(list, ","));

    words_add(arguments, joined);
    free(joined);
}

static void split_list(struct words *list, char *text)
{
    for (const char *word; (word = strsep(&text, ","));)
        if (*word)
            words_add(list, word);
}

/* The step gets all the job's CPUs, holds nothing, and starts none of the user's scripts. */
static void list_arguments(struct words *arguments, const struct words *record,
                           const struct subject *subject, double seconds)
{
    static char *const fixed[] = {"srun",
                                  "--overlap",
                                  "--whole",
                                  "--mem=0",
                                  "--gres=none",
                                  "--ntasks-per-node=1",
                                  "--cpu-bind=none",
                                  "--mpi=none",
                                  "--input=none",
                                  "--prolog=none",
                                  "--epilog=none",
                                  "--chdir=/",
                                  "--export=ALL",
                                  "--job-name=lama-doctor",
                                  NULL};
    char *program = realpath("/proc/self/exe", NULL);
    char host[HOST_NAME_MAX + 1] = "";

    gethostname(host, sizeof host - 1);
    words_add_all(arguments, fixed);
    words_add_format(arguments, "--jobid=%s", job_record_get(record, "JobId"));
    words_add_format(arguments, "--nodes=%s", job_record_get(record, "NumNodes"));
    words_add_format(arguments, "--ntasks=%s", job_record_get(record, "NumNodes"));
    words_add(arguments, program ? program : "lama");
    words_add(arguments, OBSERVE_COMMAND);
    words_add_format(arguments, "%g", seconds);
    words_add(arguments, job_record_get(record, "JobId"));
    add_list(arguments, &subject->steps);
    words_add(arguments, host);
    add_list(arguments, &subject->roots);
    free(program);
}

static bool ask_nodes(struct observations *observations, const struct words *record,
                      const struct subject *subject, double seconds, struct error *error)
{
    struct words arguments = {0};
    struct words variables = {0};
    struct slurm_command command;
    unsigned node_count = 1;

    text_to_number(job_record_get(record, "NumNodes"), MOST_NODES, &node_count);
    list_arguments(&arguments, record, subject, seconds);
    slurm_variables_outside_job(&variables);
    variables_set(&variables, OBSERVER_VARIABLE, "1");
    variables_set(&variables, RECORDING_VARIABLE, NULL);

    char *output = slurm_command_start(&command, &arguments, variables.items, error)
                       ? slurm_command_finish(&command, SRUN_SECONDS + 2 * (unsigned)seconds, error)
                       : NULL;
    bool is_read =
        output && (wire_read(output, node_count, observations) ||
                   error_unmet(error, "a node has not answered, or has another release"));
    free(output);
    words_clear(&variables);
    words_clear(&arguments);
    return is_read;
}

static void drop_nodes_without_ranks(struct observations *observations)
{
    unsigned kept = 0;

    for (struct observation *node = observations->nodes;
         node < observations->nodes + observations->count; node++) {
        if (node->rank_count > 0 || node->has_lost_rank) {
            observations->nodes[kept++] = *node;
        } else {
            topology_destroy(node->topology);
            observation_clear(node);
        }
    }
    observations->count = kept;
}

/* The job's end is the likeliest cause, and srun's words for that are hard to read. */
static bool explain_failure(const char *id, struct error *error)
{
    struct words record = {0};
    struct error ignored = {0};

    if (job_record_load(&record, id, &ignored) && job_record_check_running(&record, id, &ignored))
        error_unmet(error, "srun cannot observe job %s: %s", id, error->text);
    else
        error_unmet(error, "job %s has ended or stopped while it was observed", id);
    words_clear(&record);
    return false;
}

bool observer_run(struct observations *observations, const char *id, const struct subject *subject,
                  double seconds, struct error *error)
{
    struct words record = {0};
    bool is_observed =
        job_record_load(&record, id, error) && job_record_check_running(&record, id, error) &&
        (ask_nodes(observations, &record, subject, seconds, error) || explain_failure(id, error));

    if (is_observed && subject->steps.count + subject->roots.count > 0)
        drop_nodes_without_ranks(observations);
    words_clear(&record);
    return is_observed;
}

bool command_observe(int argc, char **argv, struct error *error)
{
    const char *node_id = getenv("SLURM_NODEID");
    struct observations observations = {0};
    struct subject subject = {0};
    char host[HOST_NAME_MAX + 1] = "";
    unsigned node;

    if (argc != ARGUMENT_COUNT || !node_id || !text_to_number(node_id, MOST_NODES, &node) ||
        !text_to_number(argv[ARGUMENT_JOB], UINT_MAX, &subject.job))
        return error_malformed(error, "this command is for lama doctor. See 'lama doctor --help'");
    gethostname(host, sizeof host - 1);
    split_list(&subject.steps, argv[ARGUMENT_STEPS]);
    if (strcmp(host, argv[ARGUMENT_HOST]) == 0)
        split_list(&subject.roots, argv[ARGUMENT_ROOTS]);

    struct census census = census_take(&subject);
    bool is_observed = observe(observations_add(&observations), &census, 0,
                               strtod(argv[ARGUMENT_SECONDS], NULL), error);
    if (is_observed)
        wire_write(stdout, node, observations.nodes);
    observations_clear(&observations);
    census_clear(&census);
    words_clear(&subject.steps);
    words_clear(&subject.roots);
    return is_observed;
}
