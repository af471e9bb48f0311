#include "comm/vrun/options.h"

#include "comm/core/settings.h"
#include "common/text.h"

#include <getopt.h>

enum {
    LEAST_STACK = 64 << 10
};

static const char help[] =
    "Usage: lama-vrun [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
    "Run any number of an MPI program's ranks in the processes that srun starts.\n\n"
    "  --ranks=N           how many (default: one for each process)\n"
    "  --mapping=NAME      where they start: block (the default), round-robin, or proportional\n"
    "                      to the processes' measured speeds\n"
    "  --stack-size=BYTES  of each, such as 64M (default: that of ulimit -s)\n"
    "  --balancer=NAME     how AMPI_Migrate moves them: refine (the default), greedy, traffic,\n"
    "                      rotate or none\n"
    "  --restart=FOLDER    go on from that checkpoint\n"
    "  --report            say where the ranks start, and what each AMPI_Migrate does\n\n"
    "Example: srun --mpi=pmix -n4 lama-vrun --ranks 27 ./app";

static const struct option long_options[] = {
    {"ranks", required_argument, NULL, 'n'},
    {"mapping", required_argument, NULL, 'm'},
    {"stack-size", required_argument, NULL, 's'},
    {"balancer", required_argument, NULL, 'b'},
    {"restart", required_argument, NULL, 'r'},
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
    }
    options->command = &argv[optind];
    return optind < argc ||
           error_malformed(error, "the program is missing. See 'lama-vrun --help'");
}
