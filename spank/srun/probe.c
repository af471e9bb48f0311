#include "spank/srun/probe.h"

#include "common/text.h"
#include "spank/srun/memo.h"
#include "spank/srun/relaunch.h"

#include <stdlib.h>
#include <string.h>

char *hosts_write_file(const char *const *names, size_t count, struct error *error)
{
    struct text_builder builder;
    char *text = NULL;

    if (text_begin(&builder)) {
        for (size_t i = 0; i < count; i++)
            fprintf(builder.stream, "%s\n", names[i]);
        text = text_end(&builder);
    }

    char *path = child_write_file(text, error);
    free(text);
    return path;
}

/* Most of Slurm's variables are options, meant for the user's step. These say where Slurm is. */
static bool suits_the_probe(const char *variable)
{
    static const char *const kept[] = {
        "SLURM_CONF", "SLURM_WORKING_CLUSTER=", "SLURM_JWT=", "SLURM_SACK_", "SLURM_STEPMGR="};

    for (size_t i = 0; i < ARRAY_LENGTH(kept); i++)
        if (text_after(variable, kept[i]))
            return true;
    return !text_after(variable, "SLURM") && !text_after(variable, "_SLURM") &&
           !text_after(variable, "SRUN_");
}

/* It waits for no other step, and holds neither memory nor GPUs. */
static struct invocation describe_probe(const struct job *job, size_t node_count,
                                        const char *hosts_path, const struct command_line *line,
                                        bool with_devices)
{
    static const char *const fixed[] = {
        "--overlap",    "--ntasks-per-node=1",   "--gres=none",         "--mpi=none",
        "--input=none", "--prolog=none",         "--epilog=none",       "--export=NONE",
        "--chdir=/",    "--job-name=lama-probe", "--quit-on-interrupt", "--quiet",
        "/bin/false",
    };
    const char *clusters = command_line_get(line, SRUN_CLUSTERS);
    struct invocation probe = {0};

    words_add(&probe.arguments, line->program);
    words_add_format(&probe.arguments, "--jobid=%u", job->id);
    words_add_format(&probe.arguments, "--nodes=%zu", node_count);
    words_add_format(&probe.arguments, "--ntasks=%zu", node_count);
    words_add_format(&probe.arguments, "--nodelist=%s", hosts_path);
    if (clusters)
        words_add_format(&probe.arguments, "--clusters=%s", clusters);
    for (size_t i = 0; i < ARRAY_LENGTH(fixed); i++)
        words_add(&probe.arguments, fixed[i]);

    for (char *const *variable = line->variables; variable && *variable; variable++)
        if (suits_the_probe(*variable))
            words_add(&probe.variables, *variable);
    /* A node reads its PCI bus for any request that has to do with devices. */
    relaunch_give_ticket(&probe.variables,
                         &(struct ticket){.kind = TICKET_PROBE,
                                          .options.values[OPTION_NIC] = with_devices ? "*" : NULL});
    return probe;
}

static void list_missing(struct words *missing, const struct survey *survey,
                         const struct words *names)
{
    for (size_t i = 0; i < names->count; i++)
        if (!survey_find(survey, names->items[i]))
            words_add(missing, names->items[i]);
}

static bool read_result(struct survey *survey, const struct words *names,
                        const struct child_result *result, unsigned seconds, struct error *error)
{
    if (result->interruption)
        return error_unmet(error, "interrupted while asking the nodes for their topology");
    if (!result->output)
        return error_unmet(error,
                           "the nodes did not tell their topology within %u seconds. "
                           "Look for one that is down, with sinfo",
                           seconds);

    const char *message = survey_read_answers(survey, result->output, (unsigned)names->count);
    for (size_t i = 0; i < names->count; i++)
        if (!survey_find(survey, names->items[i]))
            return error_unmet(error, "cannot learn the topology of %s: %s",
                               text_quote(names->items[i]).text,
                               message ? text_quote(message).text
                                       : "it gave no answer. Is the plugin installed there?");
    return true;
}

static bool run_probe(struct survey *survey, const struct job *job, const struct words *names,
                      const struct command_line *line, unsigned seconds, struct error *error)
{
    char *hosts_path = hosts_write_file((const char *const *)names->items, names->count, error);
    struct child_result result = {0};

    if (!hosts_path)
        return false;

    struct invocation probe =
        describe_probe(job, names->count, hosts_path, line, survey->has_devices);
    bool answered = child_run(&probe, seconds, &result, error) &&
                    read_result(survey, names, &result, seconds, error);
    free(result.output);
    invocation_clear(&probe);
    free(hosts_path);
    return answered;
}

bool probe_nodes(struct survey *survey, const struct job *job, const struct words *names,
                 const struct command_line *line, unsigned seconds, struct error *error)
{
    bool has_memo = command_line_get(line, SRUN_JOB_ID) != NULL;
    struct words missing = {0};
    bool complete = true;

    if (has_memo)
        memo_recall(job, survey);
    list_missing(&missing, survey, names);
    if (missing.incomplete)
        complete = error_no_memory(error);
    else if (missing.count > 0)
        complete = run_probe(survey, job, &missing, line, seconds, error);
    if (complete && has_memo && missing.count > 0)
        memo_store(job, survey);
    words_clear(&missing);
    return complete;
}
