#include "comm/vrun/options.h"

#include "comm/core/settings.h"
#include "common/text.h"

#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define SECOND 1000000000LL
#define MOST_SECONDS 1e9
#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

enum {
    LEAST_STACK = 64 << 10
};

static const char help[] =
    "Usage: lama-vrun [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
    "Run any number of an MPI program's ranks in the processes that srun starts.\n\n"
    "  --ranks=N                how many (default: one for each process)\n"
    "  --mapping=NAME           where they start: block (the default), round-robin, or\n"
    "                           proportional to the processes' measured speeds\n"
    "  --stack-size=BYTES       of each, such as 64M (default: that of ulimit -s)\n"
    "  --balancer=NAME          how they move: refine (the default), greedy, traffic, rotate\n"
    "                           or none\n"
    "  --restart=FOLDER         go on from that checkpoint\n"
    "  --give-up-after=TIME     when a silent process counts as lost (default: 10s)\n"
    "  --report                 say where the ranks start, and what each sync point does\n\n"
    "For a program that does not call AMPI_Migrate. A time is as in 30, 2.5s, 10m or 1h:\n"
    "  --balance-every=TIME     even out the load\n"
    "  --checkpoint-every=TIME  keep a checkpoint in memory, to survive the loss of a process\n"
    "  --save-to=FOLDER         on a warning signal, write a checkpoint and stop with status 75\n"
    "  --save-on=SIGNALS        those signals (default: USR1,TERM), or none\n"
    "  --save-every=TIME        also write one so often, and go on\n\n"
    "Example: srun --mpi=pmix -n4 lama-vrun --ranks 27 ./app";

static const struct option long_options[] = {
    {"ranks", required_argument, NULL, 'n'},
    {"mapping", required_argument, NULL, 'm'},
    {"stack-size", required_argument, NULL, 's'},
    {"balancer", required_argument, NULL, 'b'},
    {"restart", required_argument, NULL, 'r'},
    {"give-up-after", required_argument, NULL, 'g'},
    {"balance-every", required_argument, NULL, 'B'},
    {"checkpoint-every", required_argument, NULL, 'C'},
    {"save-every", required_argument, NULL, 'S'},
    {"save-to", required_argument, NULL, 't'},
    {"save-on", required_argument, NULL, 'o'},
    {"report", no_argument, NULL, 'p'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},
    {0},
};

/* Its place among the words, which end with NULL; or -1. */
static int take_word(const char *option, const char *const *words, struct error *error)
{
    error_format(error, ERROR_MALFORMED, "--%s=%s: give one of", option, text_quote(optarg).text);
    for (int place = 0; words[place]; place++) {
        if (text_is_word(optarg, words[place]))
            return place;
        error_append(error, "%s %s", place ? "," : "", words[place]);
    }
    return -1;
}

static bool take_time(const char *option, double least, long long *nanoseconds, struct error *error)
{
    char *unit;
    double number = strtod(optarg, &unit);
    double seconds = !*unit || strcmp(unit, "s") == 0 ? number
                     : strcmp(unit, "m") == 0         ? number * 60
                     : strcmp(unit, "h") == 0         ? number * 3600
                                                      : 0;

    if (!(seconds >= least && seconds <= MOST_SECONDS))
        return error_malformed(error, "--%s=%s: give a time from %gs up, such as 30s, 10m or 1h",
                               option, text_quote(optarg).text, least);
    *nanoseconds = (long long)(seconds * SECOND);
    return true;
}

static bool take_signals(uint64_t *signals, struct error *error)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM, SIGURG, SIGUSR1, SIGUSR2, SIGXCPU};

    *signals = 0;
    if (text_is_word(optarg, "none"))
        return true;
    for (const char *name = optarg;; name += strcspn(name, ",") + 1) {
        size_t i = 0;

        name += strncasecmp(name, "SIG", 3) == 0 ? 3 : 0;
        while (i < ARRAY_LENGTH(numbers) &&
               (strlen(sigabbrev_np(numbers[i])) != strcspn(name, ",") ||
                strncasecmp(name, sigabbrev_np(numbers[i]), strcspn(name, ",")) != 0))
            i++;
        if (i == ARRAY_LENGTH(numbers))
            return error_malformed(error,
                                   "--save-on=%s: give none, or some of HUP, INT, TERM, URG, USR1, "
                                   "USR2 and XCPU with commas between them",
                                   text_quote(optarg).text);
        *signals |= SIGNAL_BIT(numbers[i]);
        if (!strchr(name, ','))
            return true;
    }
}

/* The program may change its folder. */
static bool take_folder(char **path, struct error *error)
{
    char *folder = *optarg == '/' ? NULL : getcwd(NULL, 0);

    free(*path);
    *path = folder ? text_format("%s/%s", folder, optarg) : strdup(optarg);
    free(folder);
    return (*optarg || error_malformed(error, "--save-to needs the name of a folder")) &&
           (*path || error_no_memory(error));
}

static bool take_option(int option, struct vrun_options *options, struct error *error)
{
    static const char *const mappings[] = {"block", "round-robin", "proportional", NULL};
    static const char *const balancers[] = {"refine", "greedy", "traffic", "rotate", "none", NULL};
    int place = 0;

    switch (option) {
    case 'n':
        return (text_to_number(optarg, MOST_VIRTUAL_RANKS, &options->rank_count) &&
                options->rank_count > 0) ||
               error_malformed(error, "--ranks=%s: give a number from 1 to %d",
                               text_quote(optarg).text, MOST_VIRTUAL_RANKS);
    case 's':
        return (settings_read_size(optarg, &options->stack_size) &&
                options->stack_size >= LEAST_STACK) ||
               error_malformed(error, "--stack-size=%s: give a size from 64k up, such as 64M",
                               text_quote(optarg).text);
    case 'm':
        options->mapping = (enum mapping)(place = take_word("mapping", mappings, error));
        break;
    case 'b':
        options->balancer = (enum balancer)(place = take_word("balancer", balancers, error));
        break;
    case 'g':
        return take_time("give-up-after", 1, &options->give_up_after, error);
    case 'B':
        return take_time("balance-every", 0.001, &options->balance_every, error);
    case 'C':
        return take_time("checkpoint-every", 0.001, &options->checkpoint_every, error);
    case 'S':
        return take_time("save-every", 0.001, &options->save_every, error);
    case 't':
        return take_folder(&options->save_to, error);
    case 'o':
        return take_signals(&options->warning_signals, error);
    case 'r':
        options->restart = optarg;
        break;
    default:
        options->reports = true;
    }
    return place >= 0;
}

bool vrun_options_parse(int argc, char **argv, struct vrun_options *options, struct error *error)
{
    bool needs_folder = false;

    options->give_up_after = 10 * SECOND;
    options->warning_signals = SIGNAL_BIT(SIGUSR1) | SIGNAL_BIT(SIGTERM);
    opterr = 0;
    for (int option; (option = getopt_long(argc, argv, "+:h", long_options, NULL)) != -1;) {
        if (option == 'h' || option == 'v') {
            puts(option == 'h' ? help : "lama-vrun " PACKAGE_VERSION);
            return true;
        }
        if (option == ':' || option == '?')
            return error_malformed(error, "%s %s. See 'lama-vrun --help'",
                                   text_quote(argv[optind - 1]).text,
                                   option == ':' ? "needs a value" : "is no option");
        if (!take_option(option, options, error))
            return false;
        needs_folder |= option == 'S' || option == 'o';
    }
    if (needs_folder && !options->save_to)
        return error_malformed(error, "--save-every and --save-on need --save-to=FOLDER");
    if (!options->save_to)
        options->warning_signals = 0;
    options->command = &argv[optind];
    return optind < argc ||
           error_malformed(error, "the program is missing. See 'lama-vrun --help'");
}
