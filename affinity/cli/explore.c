/* `lama explore`: tries the maps that differ for one srun command, and says which is best. */
#include "affinity/cli/arguments.h"
#include "affinity/cli/command.h"
#include "affinity/explore/candidates.h"
#include "affinity/explore/contest.h"
#include "affinity/explore/run.h"
#include "affinity/traffic/allocate.h"
#include "affinity/traffic/pattern.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    EXPLORE_TRIES = FIRST_OWN_OPTION,
    EXPLORE_REPEAT,
    EXPLORE_BUDGET,
    EXPLORE_METRIC,
    EXPLORE_MAXIMISE,
    EXPLORE_LIST,
    MOST_TRIES = 10000
};

static const struct option own_options[] = {
    {"tries", required_argument, NULL, EXPLORE_TRIES},
    {"repeat", required_argument, NULL, EXPLORE_REPEAT},
    {"budget", required_argument, NULL, EXPLORE_BUDGET},
    {"metric", required_argument, NULL, EXPLORE_METRIC},
    {"highest", no_argument, NULL, EXPLORE_MAXIMISE},
    {"list", no_argument, NULL, EXPLORE_LIST},
    {0},
};

struct exploration {
    struct options options;
    unsigned tries;
    bool only_lists;
    regex_t metric;
    char **command;
    size_t after_srun; /* where in the command our options go */

    struct request request;
    struct described_step step;
    struct traffic traffic;
    struct candidates candidates;
    struct contest contest;
};

static void print_help(void)
{
    puts("Usage: lama explore [OPTION]... -- srun [SRUN-OPTION]... PROGRAM [ARGUMENT]...\n"
         "In an allocation, try the maps that give different layouts for this step, and rank "
         "them.\n\n"
         "  --tries=N          how many layouts to run, besides Slurm's default (default: 6)\n"
         "  --repeat=N         how often to run each (default: 5)\n"
         "  --budget=SECONDS   the time for all the runs (default: 600)\n"
         "  --metric=PATTERN   rank by the number that the program prints after this regular\n"
         "                     expression, or in its group (default: by the wall time)\n"
         "  --highest          a higher number is better\n"
         "  --list             only list the layouts\n\n"
         "The request, but for --map, holds for every layout. With --traffic or --grid, those with "
         "the\n"
         "least predicted cost are run, and the best of them in that order too.");
    arguments_print_request_help();
    puts("Example: lama explore --bind 2c --metric 'Elapsed:' -- srun -n16 ./app");
}

static bool take_metric(struct exploration *exploration, struct error *error)
{
    char cause[128];

    if (exploration->contest.metric)
        regfree(&exploration->metric);

    int fault = regcomp(&exploration->metric, optarg, REG_EXTENDED | REG_NEWLINE);
    exploration->contest.metric = fault ? NULL : &exploration->metric;
    regerror(fault, &exploration->metric, cause, sizeof cause);
    return !fault || error_malformed(error, "--metric=%s: %s", text_quote(optarg).text, cause);
}

static bool take_option(int option, void *context, struct error *error)
{
    struct exploration *exploration = context;

    switch (option) {
    case EXPLORE_TRIES:
        return arguments_take_count("--tries=", MOST_TRIES, &exploration->tries, error);
    case EXPLORE_REPEAT:
        return arguments_take_count("--repeat=", MOST_TRIES, &exploration->contest.rounds, error);
    case EXPLORE_BUDGET:
        return arguments_take_amount("--budget=", &exploration->contest.budget_seconds, error);
    case EXPLORE_METRIC:
        return take_metric(exploration, error);
    case EXPLORE_MAXIMISE:
        return exploration->contest.maximises = true;
    default:
        return exploration->only_lists = true;
    }
}

static bool check_command(struct exploration *exploration, struct error *error)
{
    char **command = exploration->command;

    while (command[exploration->after_srun] &&
           strcmp(basename(command[exploration->after_srun]), "srun") != 0)
        exploration->after_srun++;
    if (!command[exploration->after_srun++])
        return error_malformed(
            error,
            "the command has no srun. Write it last, as in 'lama explore -- srun -n16 ./app'");
    for (char **word = command; *word; word++)
        if (text_after(*word, "--lama"))
            return error_malformed(
                error, "the command has %s. Give the request to lama explore, before the command",
                text_quote(*word).text);
    if (exploration->options.values[OPTION_MAP] || exploration->options.values[OPTION_RANKFILE])
        return error_malformed(
            error, "the map is what lama explore looks for. Leave out --map and --rankfile");
    if (exploration->contest.maximises && !exploration->contest.metric)
        return error_malformed(error,
                               "--highest is for a number that the program prints. Add --metric");
    return getenv("SLURM_JOB_ID") ||
           error_unmet(error, "this needs an allocation. Run it under salloc or sbatch");
}

static void add_option(struct words *words, FILE *shown, const char *name, const char *value)
{
    bool is_plain =
        !value ||
        !value[strspn(value,
                      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/")];

    words_add_format(words, "--lama%s%s%s", name, value ? "=" : "", value ? value : "");
    fprintf(shown, "%s--lama%s%s%s", ftell(shown) > 0 ? " " : "", name, value ? "=" : "",
            is_plain ? "" : "'");
    for (; value && *value; value++)
        fputs(*value == '\'' ? "'\\''" : (char[]){*value, '\0'}, shown);
    fputs(is_plain ? "" : "'", shown);
}

/* With a map of NULL it is Slurm's default. */
static struct contender make_contender(const struct exploration *exploration, const char *map,
                                       bool reorders)
{
    struct options options = exploration->options;
    struct contender contender = {0};
    struct text_builder shown;

    options.values[OPTION_MAP] = map;
    if (!reorders)
        options.values[OPTION_TRAFFIC] = options.values[OPTION_GRID] = NULL;
    if (!text_begin(&shown))
        allocated(NULL);
    for (size_t i = 0; i < exploration->after_srun; i++)
        words_add(&contender.command, exploration->command[i]);
    if (!map)
        add_option(&contender.command, shown.stream, "", "off");
    for (enum option_id id = 0; map && id < OPTION_COUNT; id++) {
        char name[32];

        snprintf(name, sizeof name, "-%s", option_definitions[id].name);
        if (options.values[id])
            add_option(&contender.command, shown.stream, name,
                       option_definitions[id].argument ? options.values[id] : NULL);
    }
    for (char **word = &exploration->command[exploration->after_srun]; *word; word++)
        words_add(&contender.command, *word);
    contender.options = allocated(contender.command.incomplete ? NULL : text_end(&shown));
    return contender;
}

/* Only srun knows what its options and the job make of the step. */
static bool describe_step(struct exploration *exploration, struct error *error)
{
    struct contender asking = make_contender(exploration, "cnh", false);

    setenv(DESCRIBE_VARIABLE, "1", 1);

    struct run run = run_command(asking.command.items, INFINITY, NULL, NULL);
    struct quoted answer = text_quote(text_trim(run.output));
    bool is_described = run.end == RUN_SUCCEEDED &&
                        srun_pipe_read_step(run.output, &exploration->step, &exploration->request);
    unsetenv(DESCRIBE_VARIABLE);
    free(run.output);
    free(asking.options);
    words_clear(&asking.command);
    return is_described ||
           error_unmet(error, "srun, with its plugin, does not describe this step: %s",
                       answer.text);
}

static void list_candidates(const struct exploration *exploration)
{
    for (unsigned i = 0; i < exploration->candidates.count; i++) {
        const struct candidate *candidate = &exploration->candidates.list[i];

        printf("--lama-map=%s", candidate->map);
        if (request_reorders(&exploration->request))
            printf("%*s cost %.3f, %5.1f%% off the node", 14 - (int)strlen(candidate->map), "",
                   candidate->cost, 100 * candidate->crossing.shares[0]);
        putchar('\n');
    }
}

static bool hold_contest(struct exploration *exploration, struct error *error)
{
    struct contest *contest = &exploration->contest;
    const struct candidates *candidates = &exploration->candidates;

    contest->contenders = allocate(exploration->tries + 1, sizeof *contest->contenders);
    contest->contenders[contest->count++] = make_contender(exploration, NULL, false);
    if (request_reorders(&exploration->request))
        contest->contenders[contest->count++] =
            make_contender(exploration, candidates->list[0].map, true);
    for (unsigned i = 0; i < candidates->count && contest->count <= exploration->tries; i++)
        contest->contenders[contest->count++] =
            make_contender(exploration, candidates->list[i].map, false);
    contest_run(contest);
    return contest_write_verdict(stdout, contest) ||
           error_unmet(error, "no run has given a result");
}

static bool explore(struct exploration *exploration, struct error *error)
{
    const struct request *request = &exploration->request;
    const struct described_step *step = &exploration->step;
    struct stat input;

    if (!check_command(exploration, error) ||
        !options_parse(&exploration->options, "--", &exploration->request, error) ||
        !describe_step(exploration, error) ||
        (request_reorders(request) &&
         !pattern_load(&exploration->traffic, request, step->rank_count, error)))
        return false;
    exploration->candidates =
        candidates_find(request, step, request_reorders(request) ? &exploration->traffic : NULL);
    fprintf(stderr, "lama: all maps give %u different layout%s for %u rank%s on %u node%s\n",
            exploration->candidates.count, text_plural(exploration->candidates.count),
            step->rank_count, text_plural(step->rank_count), step->node_count,
            text_plural(step->node_count));
    if (exploration->candidates.count == 0)
        return error_unmet(error, "the ranks fit under no map");
    if (exploration->only_lists) {
        list_candidates(exploration);
        return true;
    }
    if (fstat(STDIN_FILENO, &input) == 0 && S_ISFIFO(input.st_mode))
        fputs("lama: the runs get no input from a pipe. If they need any, give it with < FILE\n",
              stderr);
    run_catch_signals();
    return hold_contest(exploration, error);
}

bool command_explore(int argc, char **argv, struct error *error)
{
    static const struct syntax syntax = {"+:h", own_options, false, take_option};
    struct exploration exploration = {.tries = 6, .contest = {.rounds = 5, .budget_seconds = 600}};
    bool wants_help = false;
    bool succeeded = arguments_parse(argc, argv, &syntax, &exploration, &exploration.options,
                                     &wants_help, error);

    exploration.command = &argv[optind];
    if (succeeded && wants_help)
        print_help();
    else if (succeeded)
        succeeded = explore(&exploration, error);
    if (exploration.contest.metric)
        regfree(&exploration.metric);
    contest_clear(&exploration.contest);
    free(exploration.candidates.list);
    traffic_clear(&exploration.traffic);
    described_step_clear(&exploration.step);
    request_clear(&exploration.request);

    /* A shell stops its script only if we die of the signal. */
    if (run_interruption() && fflush(stdout) == 0 && signal(run_interruption(), SIG_DFL) != SIG_ERR)
        raise(run_interruption());
    return succeeded;
}
