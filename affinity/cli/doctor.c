/* `lama doctor`: what is wrong with the placement of something that runs. */
#include "affinity/cli/arguments.h"
#include "affinity/cli/command.h"
#include "affinity/cli/observer.h"
#include "affinity/cli/watch.h"
#include "affinity/doctor/diagnosis.h"
#include "affinity/doctor/observe.h"
#include "affinity/traffic/allocate.h"
#include "common/text.h"

#include <limits.h>
#include <string.h>

#define USUAL_SECONDS 0.5
#define LEAST_SECONDS 0.2
#define MOST_SECONDS 600

enum {
    DOCTOR_JOB = FIRST_OWN_OPTION,
    DOCTOR_PID,
    DOCTOR_SECONDS,
    DOCTOR_FORMAT
};

static const struct format {
    const char *name;
    void (*write)(const struct diagnosis *diagnosis, const struct report *report);
} formats[] = {
    {"text", diagnosis_write_text}, {"json", diagnosis_write_json}, {"html", diagnosis_write_html}};

struct visit {
    const struct format *format;
    double seconds;
    const char *job; /* perhaps with a step */
    struct subject subject;
    char *const *command;
    char *title;
    struct observations observed;
};

static void print_help(void)
{
    puts("Usage: lama doctor [OPTION]... --job ID[.STEP]\n"
         "       lama doctor [OPTION]... --pid PID[,PID]...\n"
         "       lama doctor [OPTION]... -- COMMAND [ARGUMENT]...\n"
         "Look at ranks while they run, and say what is wrong with their placement.\n\n"
         "  --job=ID[.STEP]    your running job in Slurm, or one of its steps\n"
         "  --pid=PIDS         processes on this machine, with their children\n"
         "  --seconds=TIME     how long to look (default: 0.5)\n"
         "  --format=FORMAT    text (the default), json or html\n\n"
         "The exit status is 1 if there is a finding.\n"
         "Example: lama doctor --job 812");
}

static bool take_processes(struct words *roots, struct error *error)
{
    const char *rest = optarg;

    for (unsigned id; rest = text_skip_blanks(rest), text_scan_number(&rest, INT_MAX, &id) && id;
         rest += strspn(rest, ", \n"))
        words_add_format(roots, "%u", id);
    return (!*rest && roots->count > 0) ||
           error_malformed(error, "--pid=%s: give the ids of processes, as in 4711 or 4711,4712",
                           text_quote(optarg).text);
}

static bool take_option(int option, void *context, struct error *error)
{
    struct visit *visit = context;

    switch (option) {
    case DOCTOR_JOB:
        visit->job = optarg;
        return true;
    case DOCTOR_PID:
        return take_processes(&visit->subject.roots, error);
    case DOCTOR_SECONDS:
        return (arguments_take_amount("--seconds=", &visit->seconds, error) &&
                visit->seconds >= LEAST_SECONDS && visit->seconds <= MOST_SECONDS) ||
               error_malformed(error, "--seconds=%s: give a number from %g to %d",
                               text_quote(optarg).text, LEAST_SECONDS, MOST_SECONDS);
    default:
        visit->format =
            arguments_take_format(formats, ARRAY_LENGTH(formats), sizeof *formats, error);
        return visit->format != NULL;
    }
}

static bool is_step(const char *step)
{
    return strcmp(step, "batch") == 0 || strcmp(step, "interactive") == 0 ||
           strcmp(step, "extern") == 0 || (*step && !step[strspn(step, "0123456789")]);
}

static bool observe_job(struct visit *visit, struct error *error)
{
    const char *step = strchr(visit->job, '.');
    char *id = allocated(strndup(visit->job, strcspn(visit->job, ".")));
    struct quoted given = text_quote(visit->job);

    visit->title = text_format("%s %s", step ? "Step" : "Job", given.text);
    if (step)
        words_add(&visit->subject.steps, step + 1);

    bool is_observed =
        (!step || is_step(step + 1) ||
         error_malformed(error, "--job=%s: a step is a number or 'batch', as in 812.0",
                         given.text)) &&
        observer_run(&visit->observed, id, &visit->subject, visit->seconds, error) &&
        (visit->observed.count > 0 ||
         error_unmet(error,
                     "step %s is not running, or has no rank. 'squeue --steps --job %s' lists "
                     "the job's steps",
                     given.text, id));
    free(id);
    return is_observed;
}

static bool check_process(const char *text, struct error *error)
{
    unsigned id = (unsigned)strtoul(text, NULL, 10);
    struct words variables = {0};
    bool is_own = procfs_read_variables(id, &variables);

    words_clear(&variables);
    if (!procfs_read_stat(id, 0, &(struct task_stat){0}))
        return error_unmet(error, "there is no process %u on this machine. It may have ended", id);
    return is_own ||
           error_unmet(error, "process %u is another user's, and only they or root can look at it",
                       id);
}

static bool observe_processes(struct visit *visit, struct error *error)
{
    const struct words *roots = &visit->subject.roots;

    visit->title =
        text_format("Process %s%s", roots->items[0], roots->count > 1 ? ", with the others," : "");
    for (size_t i = 0; i < roots->count; i++)
        if (!check_process(roots->items[i], error))
            return false;

    struct census census = census_take(&visit->subject);
    struct observation *node = observations_add(&visit->observed);
    bool is_observed =
        observe(node, &census, (unsigned)strtoul(roots->items[0], NULL, 10), visit->seconds,
                error) &&
        (node->rank_count > 0 || node->has_lost_rank ||
         error_unmet(error,
                     "process %s has no rank among its children. For those of srun, use --job",
                     roots->items[0]));
    census_clear(&census);
    return is_observed;
}

/* What is left of a job would look as if it were idle. */
static bool check_nothing_ended(const struct visit *visit, struct error *error)
{
    for (unsigned node = 0; node < visit->observed.count; node++)
        if (visit->observed.nodes[node].has_lost_rank)
            return error_unmet(error,
                               "a rank on %s has ended while it was observed. If more is to run, "
                               "look again",
                               text_quote(visit->observed.nodes[node].node).text);
    return true;
}

static bool print_diagnosis(const struct visit *visit, struct error *error)
{
    struct diagnosis diagnosis = diagnosis_make(allocated(visit->title), &visit->observed);
    struct report report = {.stream = stdout};
    bool is_sound = diagnosis.finding_count == 0;

    command_suit_terminal(&report);
    visit->format->write(&diagnosis, &report);
    diagnosis_clear(&diagnosis);
    /* The report has said it all, so this error has no text. */
    if (!is_sound && error->kind == ERROR_NONE)
        error->kind = ERROR_UNMET;
    return is_sound;
}

/* What was seen of a command is reported even if that fails later. */
static bool watch_and_print(struct visit *visit, struct error *error)
{
    bool has_succeeded = watch_command(visit->command, visit->format != formats, visit->seconds,
                                       &visit->observed, error);

    visit->title = strdup(text_quote(visit->command[0]).text);
    return visit->observed.count > 0 && print_diagnosis(visit, error) && has_succeeded;
}

static bool run(struct visit *visit, struct error *error)
{
    if ((visit->job != NULL) + (visit->subject.roots.count > 0) + (*visit->command != NULL) != 1)
        return error_malformed(error, "say what to look at with one of --job ID, --pid PID and "
                                      "-- COMMAND. See 'lama doctor --help'");
    if (*visit->command)
        return watch_and_print(visit, error);
    return (visit->job ? observe_job : observe_processes)(visit, error) &&
           check_nothing_ended(visit, error) && print_diagnosis(visit, error);
}

bool command_doctor(int argc, char **argv, struct error *error)
{
    static const struct option own_options[] = {
        {"job", required_argument, NULL, DOCTOR_JOB},
        {"pid", required_argument, NULL, DOCTOR_PID},
        {"seconds", required_argument, NULL, DOCTOR_SECONDS},
        {"format", required_argument, NULL, DOCTOR_FORMAT},
        {0},
    };
    static const struct syntax syntax = {"+:h", own_options, false, take_option};
    struct visit visit = {.format = formats, .seconds = USUAL_SECONDS};
    bool wants_help = false;
    bool succeeded = arguments_parse(argc, argv, &syntax, &visit, NULL, &wants_help, error);

    *error = succeeded ? (struct error){0} : *error;
    visit.command = &argv[optind];
    if (succeeded && wants_help)
        print_help();
    else if (succeeded)
        succeeded = run(&visit, error);
    observations_clear(&visit.observed);
    words_clear(&visit.subject.steps);
    words_clear(&visit.subject.roots);
    free(visit.title);
    return succeeded;
}
