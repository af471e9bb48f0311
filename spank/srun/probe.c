#include "spank/srun/probe.h"

#include "common/text.h"
#include "spank/srun/memo.h"
#include "spank/srun/node_wait.h"
#include "spank/srun/nodelist.h"

#include <stdlib.h>
#include <string.h>

enum {
    PATIENT_SECONDS = 14 * 24 * 60 * 60
};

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

/* Makes a probe of `relaunch`, whose line has no command, and runs it. */
static bool run(struct relaunch *relaunch, struct ticket ticket, bool with_devices,
                unsigned seconds, struct child_result *result, struct error *error)
{
    static const char *const fixed[] = {
        "--mpi=none",          "--input=none",  "--output=all",
        "--error=all",         "--prolog=none", "--epilog=none",
        "--export=NONE",       "--chdir=/",     "--job-name=lama-probe",
        "--quit-on-interrupt", "--quiet",       "/bin/false",
    };

    for (size_t i = 0; i < ARRAY_LENGTH(fixed); i++)
        words_add(&relaunch->added, fixed[i]);
    /* A node reads its PCI bus for any request that has to do with devices. */
    ticket.kind = TICKET_PROBE;
    ticket.options.values[OPTION_NIC] = with_devices ? "*" : NULL;
    relaunch_give_ticket(&relaunch->variables, &ticket);

    struct invocation probe = relaunch_finish(relaunch);
    bool ran = child_run(&probe, seconds, result, error);
    invocation_clear(&probe);
    if (ran && result->interruption)
        return error_unmet(error, "interrupted while asking the nodes for their topology");
    return ran && (result->output ||
                   error_unmet(error,
                               "the nodes did not tell their topology within %u seconds. Look for "
                               "one that is down, with sinfo",
                               seconds));
}

static void list_missing(struct words *missing, const struct survey *survey,
                         const struct words *names)
{
    for (size_t i = 0; i < names->count; i++)
        if (!survey_find(survey, names->items[i]))
            words_add(missing, names->items[i]);
}

static bool refuse_silence(const char *whose, const char *message, struct error *error)
{
    return error_unmet(error, "cannot learn the topology of %s: %s", whose,
                       message ? text_quote(message).text
                               : "there was no answer. Is the plugin installed there?");
}

static bool read_answers(struct survey *survey, const struct words *names, char *output,
                         struct error *error)
{
    const char *message = survey_read_answers(survey, output, (unsigned)names->count);

    for (size_t i = 0; i < names->count; i++)
        if (!survey_find(survey, names->items[i]))
            return refuse_silence(text_quote(names->items[i]).text, message, error);
    return true;
}

/* It waits for no other step, and holds neither memory nor GPUs. */
static bool probe_job(struct survey *survey, const struct job *job, const struct words *names,
                      const struct command_line *line, unsigned seconds, struct error *error)
{
    struct command_line empty = {.program = line->program, .command = (char *const[]){NULL}};
    struct relaunch probe = {.line = &empty};
    struct child_result result = {0};

    if (!nodelist_add(&probe, (const char *const *)names->items, names->count, error))
        return false;
    relaunch_add_number(&probe, SRUN_JOB_ID, job->id);
    relaunch_add_number(&probe, SRUN_NODES, (unsigned)names->count);
    relaunch_add_number(&probe, SRUN_NTASKS, (unsigned)names->count);
    relaunch_add_number(&probe, SRUN_NTASKS_PER_NODE, 1);
    relaunch_add(&probe, SRUN_OVERLAP, NULL);
    relaunch_add(&probe, SRUN_GRES, "none");
    for (char *const *variable = line->variables; variable && *variable; variable++)
        if (suits_the_probe(*variable))
            words_add(&probe.variables, *variable);

    bool answered = run(&probe, (struct ticket){0}, survey->has_devices, seconds, &result, error) &&
                    read_answers(survey, names, result.output, error);
    free(result.output);
    return answered;
}

bool probe_step(struct survey *survey, const struct job *job, const struct relaunch *step,
                struct error *error)
{
    static const enum srun_option of_the_program[] = {SRUN_OTHER, SRUN_ASYNC, SRUN_MULTI_PROG};
    static const char *const its_variables[] = {"SLURM_LABELIO", "SLURM_BCAST", "SLURM_DEBUG"};
    struct command_line line = *step->line;
    struct relaunch probe = {.line = &line, .dropped = step->dropped};
    struct child_result result = {0};

    line.command = (char *const[]){NULL};
    for (size_t i = 0; i < step->added.count; i++)
        words_add(&probe.added, step->added.items[i]);
    for (size_t i = 0; i < step->variables.count; i++)
        words_add(&probe.variables, step->variables.items[i]);
    for (size_t i = 0; i < ARRAY_LENGTH(of_the_program); i++)
        relaunch_drop_typed(&probe, of_the_program[i]);
    for (size_t i = 0; i < ARRAY_LENGTH(its_variables); i++)
        variables_set(&probe.variables, its_variables[i], NULL);

    bool answered = run(&probe, (struct ticket){.probes_step = true}, survey->has_devices,
                        PATIENT_SECONDS, &result, error);
    const char *message =
        answered ? survey_read_answers(survey, result.output, (unsigned)job->nodes.count) : NULL;
    if (answered && (result.wait_status != 0 || survey->count == 0))
        answered = refuse_silence("the step's nodes", message, error);
    free(result.output);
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

    unsigned known_count = survey->count;
    if (missing.incomplete)
        complete = error_no_memory(error);
    else if (missing.count > 0)
        complete = probe_job(survey, job, &missing, line, seconds, error) ||
                   (survey->count == known_count && nodes_are_silent(&missing) &&
                    nodes_wait(&missing, line, error) &&
                    probe_job(survey, job, &missing, line, seconds, error));
    if (complete && has_memo && missing.count > 0)
        memo_store(job, survey);
    words_clear(&missing);
    return complete;
}
