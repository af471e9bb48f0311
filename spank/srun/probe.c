#include "spank/srun/probe.h"

#include "common/text.h"
#include "spank/decide/probe_step.h"
#include "spank/srun/child.h"
#include "spank/srun/node_cache.h"
#include "spank/srun/node_wait.h"

#include <stdlib.h>
#include <string.h>

enum {
    PATIENT_SECONDS = 14 * 24 * 60 * 60
};

static bool run(struct invocation *probe, unsigned seconds, struct child_result *result,
                struct error *error)
{
    bool ran = child_run(NULL, probe, seconds, result, error);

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

static bool probe_job(struct survey *survey, const struct job *job, const struct words *names,
                      const struct command_line *line, unsigned seconds, struct error *error)
{
    struct invocation probe = probe_step_for_nodes(line, job, names, survey->has_devices);
    struct child_result result = {0};
    bool answered =
        run(&probe, seconds, &result, error) && read_answers(survey, names, result.output, error);

    invocation_clear(&probe);
    free(result.output);
    return answered;
}

bool probe_step(struct survey *survey, const struct job *job, struct invocation *probe,
                struct error *error)
{
    struct child_result result = {0};
    bool answered = run(probe, PATIENT_SECONDS, &result, error);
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
    bool has_cache = command_line_get(line, SRUN_JOB_ID) != NULL;
    struct words missing = {0};
    bool complete = true;

    if (has_cache)
        node_cache_read(job, survey);
    list_missing(&missing, survey, names);

    unsigned known_count = survey->count;
    if (names->incomplete || missing.incomplete)
        complete = error_no_memory(error);
    else if (missing.count > 0)
        complete = probe_job(survey, job, &missing, line, seconds, error) ||
                   (survey->count == known_count && nodes_are_silent(&missing) &&
                    nodes_wait(&missing, line, error) &&
                    probe_job(survey, job, &missing, line, seconds, error));
    if (complete && has_cache && missing.count > 0)
        node_cache_write(job, survey);
    words_clear(&missing);
    return complete;
}
