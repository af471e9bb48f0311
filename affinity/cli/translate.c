/* `lama translate`: our options for another launcher's command line. */
#include "affinity/bounds.h"
#include "affinity/cli/command.h"
#include "affinity/cli/nodes.h"
#include "affinity/layout/by_hand.h"
#include "affinity/request/cpulist.h"
#include "affinity/translate/launchers.h"
#include "affinity/translate/remarks.h"
#include "affinity/translate/search.h"
#include "common/file.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The plugin fits only the Slurm that it was built for, so that is the site's. */
#ifdef BUILT_FOR_SLURM_22_05
#define LOCAL_SRUN (&old_srun_22_05)
#else
#define LOCAL_SRUN (&old_srun)
#endif

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_"

enum {
    TRANSLATE_LAUNCHER = FIRST_OWN_OPTION,
    TRANSLATE_OUTPUT
};

struct translation {
    struct nodes nodes;
    const struct old_launcher *launcher;
    const char *output; /* or NULL */
    struct old_job job;
    struct words options; /* for srun */
};

static void print_help(void)
{
    puts("Usage: lama translate [OPTION]... -- srun|mpirun|mpiexec [ITS OPTION]... [PROGRAM]...\n"
         "Find the options that give each rank the CPUs that an old command line gives it.\n"
         "They are the last line of the output. The command line is never run.\n\n"
         "The job:\n"
         "  -n NP              number of ranks, for a line that has none\n" NODES_HELP "\n\n"
         "The translation:\n"
         "  --launcher=NAME    read the line as that of srun, srun-22.05, openmpi, openmpi-5,\n"
         "                     hydra or pals (default: by its name and options)\n"
         "  --output=FILE      where to write a rankfile, if no options give the same CPUs\n"
         "                     (default: lama-DIGEST.rankfile); no file is ever replaced\n\n"
         "Example: lama translate --node 'pack:2 core:8 pu:2' -- mpirun -n 4 --map-by "
         "ppr:2:socket:PE=4");
}

static bool take_option(int option, void *context, struct error *error)
{
    struct translation *translation = context;

    switch (option) {
    case 'n':
        return arguments_take_count("-n ", MOST_RANKS, &translation->job.given.rank_count, error);
    case TRANSLATE_LAUNCHER:
        return (translation->launcher = launchers_find(optarg, error)) != NULL;
    case TRANSLATE_OUTPUT:
        translation->output = optarg;
        return (*optarg && !optarg[strspn(optarg, PLAIN_CHARACTERS)]) ||
               error_malformed(
                   error,
                   "--output=%s: the name goes into srun's options without quotes. Give "
                   "one of letters, digits and %%+,-./:=@_",
                   text_quote(optarg).text);
    default:
        return nodes_take_option(&translation->nodes, option, error);
    }
}

/* The caller frees it; NULL without memory. */
static char *format_rankfile(const struct layout *layout)
{
    struct text_builder file;
    bool formatted = true;

    if (!text_begin(&file))
        return NULL;
    for (unsigned rank = 0; formatted && rank < layout->rank_count; rank++) {
        char *cpus = cpulist_format(layout_binding(layout, rank)->cpus);

        if ((formatted = cpus != NULL))
            fprintf(file.stream, "rank %u=+n%u cpus=%s\n", rank, layout->ranks[rank].node, cpus);
        free(cpus);
    }

    char *text = text_end(&file);
    if (formatted)
        return text;
    free(text);
    return NULL;
}

/* A file that holds this very text will do, so that a script can translate its line on every run.
 */
static bool write_new_file(const char *path, const char *text, struct error *error)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    struct stat status;

    if (descriptor < 0 && errno == EEXIST) {
        char *present = stat(path, &status) == 0 && S_ISREG(status.st_mode)
                            ? file_read(path, strlen(text) + 1, NULL)
                            : NULL;
        bool is_same = present && strcmp(present, text) == 0;

        free(present);
        return is_same || error_unmet(error,
                                      "the line needs a rankfile, and %s is there already with "
                                      "other contents. Remove it, or give --output another name",
                                      text_quote(path).text);
    }

    bool written = descriptor >= 0 && file_write_descriptor(descriptor, text);
    if (descriptor >= 0)
        written &= close(descriptor) == 0;
    if (written)
        return true;
    error_unmet(
        error,
        "the line needs a rankfile, and %s cannot be written: %s. Give --output another place",
        text_quote(path).text, strerror(errno));
    if (descriptor >= 0)
        unlink(path);
    return false;
}

static bool check_rankfile(const char *path, const struct layout *wanted, struct error *error)
{
    struct options options = {.values[OPTION_RANKFILE] = path};
    struct request request;

    if (!options_parse(&options, "--lama-", &request, error))
        return false;

    struct layout *layout =
        layout_from_request(&request, wanted->machines, wanted->node_count, 0, error);
    bool is_same = layout && (search_is_same(layout, wanted) ||
                              error_unmet(error, "%s has changed since it was written",
                                          text_quote(path).text));

    layout_destroy(layout);
    request_clear(&request);
    return is_same;
}

static bool write_rankfile(struct translation *translation, struct error *error)
{
    char *text = format_rankfile(translation->job.layout);
    char usual[sizeof "lama-12345678.rankfile"];
    const char *path = translation->output ? translation->output : usual;

    if (!text)
        return error_no_memory(error);
    snprintf(usual, sizeof usual, "lama-%08" PRIx32 ".rankfile",
             text_digest(TEXT_DIGEST_START, text));

    bool written =
        write_new_file(path, text, error) && check_rankfile(path, translation->job.layout, error);
    free(text);
    words_add_format(&translation->options, "--lama-rankfile=%s", path);
    words_add_format(&translation->job.notes,
                     "No map gives these CPUs, so they are in the rankfile %s", path);
    return written;
}

/* As a shell would read it back. A line's end is escaped, so that the output keeps its lines. */
static void print_word(const char *before, const char *word)
{
    bool is_plain = *word && !word[strspn(word, PLAIN_CHARACTERS)];

    printf("%s%s", before, is_plain ? "" : "'");
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\''", stdout);
        else if ((unsigned char)*word < ' ')
            printf("'$'\\x%02x''", (unsigned)*word);
        else
            putchar(*word);
    }
    fputs(is_plain ? "" : "'", stdout);
}

/* Returns how many of the line's options have no bearing on the CPUs. */
static size_t print_unrelated(const struct old_line *line, const char *before)
{
    size_t count = 0;

    for (const struct old_option *option = line->options; option < line->options + line->count;
         option++) {
        if (option->group->meaning != OLD_UNRELATED && option->group->meaning != OLD_VARIABLE)
            continue;
        printf("%s %s", count++ == 0 ? before : "", option->name);
        if (option->value)
            print_word(!option->is_attached     ? " "
                       : option->name[1] == '-' ? "="
                                                : "",
                       option->value);
        if (option->second)
            print_word(" ", option->second);
    }
    return count;
}

static void print_translation(const struct translation *translation)
{
    const struct old_job *job = &translation->job;
    const struct old_launcher *launcher = translation->launcher;
    const struct words *options = &translation->options;
    unsigned rank_count = job->layout->rank_count;
    bool is_srun = launcher == &old_srun || launcher == &old_srun_22_05;

    printf("Read as %s: %u rank%s on %u node%s.\n", launcher->syntax.title, rank_count,
           text_plural(rank_count), job->node_count, text_plural(job->node_count));
    printf("Assumed:\n%s", launcher->assumptions);
    for (size_t i = 0; i < job->notes.count; i++)
        printf("Note: %s.\n", job->notes.items[i]);
    if (!is_srun && print_unrelated(&job->line, "Not carried over, as they choose no CPUs:") > 0)
        putchar('\n');
    printf("\nIn a job that has these nodes, and with no site default, this gives each rank the "
           "same CPUs:\n"
           "    srun -N%u -n%u",
           job->node_count < rank_count ? job->node_count : rank_count, rank_count);
    if (is_srun)
        print_unrelated(&job->line, "");
    for (size_t i = 0; i < options->count; i++)
        print_word(" ", options->items[i]);
    for (char *const *word = job->line.program; *word; word++)
        print_word(" ", *word);
    for (size_t i = 0; i < options->count; i++)
        print_word(i == 0 ? "\n\n" : " ", options->items[i]);
    putchar('\n');
}

static bool translate(struct translation *translation, char *const *words, struct error *error)
{
    struct nodes *nodes = &translation->nodes;
    struct old_job *job = &translation->job;
    struct words *options = &translation->options;

    if (!nodes_load(nodes, true, error))
        return false;
    job->given.machines = nodes->machines;
    job->given.node_count = nodes->count;
    job->given.may_copy_node = nodes->count == 1 && !nodes->copies && !nodes->hosts && !nodes->job;
    translation->launcher = launchers_place(job, words, translation->launcher, LOCAL_SRUN, error);
    if (!translation->launcher || !remarks_add(job, error) ||
        !search_request(options, job, error) ||
        (options->count == 0 && !write_rankfile(translation, error)))
        return false;
    if (job->binds_memory)
        words_add(options, "--lama-membind=local");
    if (options->incomplete)
        return error_no_memory(error);
    if (strcmp(options->items[0], "--lama-map=gpu") == 0)
        words_add(&job->notes,
                  "--lama-map=gpu also gives each rank the GPU beside it, so no wrapper "
                  "script should choose one. The job must have the nodes' GPUs");
    if (job->notes.incomplete)
        return error_no_memory(error);
    print_translation(translation);
    return true;
}

static bool run(int argc, char **argv, struct translation *translation, struct error *error)
{
    static const struct option own_options[] = {
        {"launcher", required_argument, NULL, TRANSLATE_LAUNCHER},
        {"output", required_argument, NULL, TRANSLATE_OUTPUT},
        {0},
    };
    static const struct syntax syntax = {"+:hn:", own_options, true, take_option};
    struct options request = {0};
    bool wants_help = false;

    if (!arguments_parse(argc, argv, &syntax, translation, &request, &wants_help, error))
        return false;
    if (wants_help) {
        print_help();
        return true;
    }
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (request.values[id])
            return error_malformed(
                error, "--%s is part of a request, and lama translate finds that itself. %s",
                option_definitions[id].name,
                id == OPTION_RANKFILE ? "--output names the rankfile to write"
                                      : "Add it to the result");
    if (optind == argc)
        return error_malformed(error, "a command line is missing. Write it after --, as in "
                                      "'lama translate -- srun -n4 --cpu-bind=cores ./app'");
    return translate(translation, argv + optind, error);
}

bool command_translate(int argc, char **argv, struct error *error)
{
    struct translation translation = {0};
    bool succeeded = run(argc, argv, &translation, error);

    words_clear(&translation.options);
    old_job_clear(&translation.job);
    nodes_clear(&translation.nodes);
    return succeeded;
}
