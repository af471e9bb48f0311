/* `lama describe`: asks one node of each type for its topology, in a job of its own, and stores the
 * answers for `lama plan --partition`. */
#include "affinity/cli/arguments.h"
#include "affinity/cli/command.h"
#include "affinity/cli/installation.h"
#include "affinity/cli/job.h"
#include "affinity/cli/node_types.h"
#include "affinity/traffic/allocate.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    DEFAULT_WAIT_SECONDS = 600,
    MOST_WAIT_SECONDS = 7 * 24 * 60 * 60
};

struct describe_arguments {
    bool help;
    const char *partition;
    const char *output;
    unsigned wait_seconds;
    char **for_salloc;
};

/* A type of node, and the job that asks one of them. */
struct inquiry {
    const struct cluster_node *first;
    unsigned node_count;
    bool takes_jobs; /* one of the nodes does */
    bool has_started;
    struct slurm_command command;
    struct error error;
};

struct inquiries {
    const struct describe_arguments *arguments;
    struct cluster cluster;
    unsigned answers;
    unsigned failures;
    struct node_types former;
    struct node_types types;
};

static void print_help(void)
{
    puts(
        "Usage: lama describe [OPTION]... [-- SALLOC-OPTION...]\n"
        "Store the topology of each type of node, for 'lama plan --partition'. It queues a job of\n"
        "a few seconds on one whole node of each type.\n\n"
        "  --partition=NAME   ask only this partition's nodes\n"
        "  --wait=SECONDS     how long the jobs may wait for a free node (default: 600)\n"
        "  --output=FILE      (default: $" NODE_TYPES_VARIABLE
        ", or lama-nodes.json beside slurm.conf)\n\n"
        "A type that is not asked, or does not answer, keeps the description that it had.\n"
        "Example: lama describe --wait 3600 -- --account=admin --reservation=maintenance");
}

static bool has_type(const struct cluster_node *node, const struct inquiry *inquiry)
{
    return strcmp(node->hardware, inquiry->first->hardware) == 0 &&
           strcmp(node->partitions, inquiry->first->partitions) == 0;
}

/* The list ends in one without a node. The caller frees it. */
static struct inquiry *list_types(const struct cluster *cluster)
{
    struct inquiry *list = allocate(cluster->count + 1, sizeof *list);

    for (unsigned i = 0; i < cluster->count; i++) {
        const struct cluster_node *node = &cluster->nodes[i];
        struct inquiry *inquiry = list;

        while (inquiry->first && !has_type(node, inquiry))
            inquiry++;
        if (!inquiry->first)
            inquiry->first = node;
        inquiry->node_count++;
        inquiry->takes_jobs |= node->takes_jobs;
    }
    return list;
}

/* A job takes the first free node of the type by excluding all others, since 22.05 would want every
 * node of a --nodelist. The list is a file, as it may be too long for an argument. */
static bool exclude_others(struct words *arguments, int file, const struct cluster *cluster,
                           struct inquiry *inquiry)
{
    bool is_written = file >= 0;

    for (unsigned i = 0; is_written && i < cluster->count; i++)
        is_written = has_type(&cluster->nodes[i], inquiry) ||
                     dprintf(file, "%s\n", cluster->nodes[i].name) > 0;
    if (inquiry->node_count < cluster->count)
        words_add_format(arguments, "--exclude=/proc/self/fd/%d", file);
    return is_written ||
           error_unmet(&inquiry->error, "cannot make a file in memory: %s", strerror(errno));
}

static void start(struct inquiry *inquiry, const struct inquiries *inquiries)
{
    static const char *const fixed[] = {
        "salloc", "--job-name=lama-describe", "--nodes=1", "--exclusive", "--time=1", "--quiet"};
    const struct describe_arguments *given = inquiries->arguments;
    struct words arguments = {0};
    struct words variables = {0};
    int file = memfd_create("lama", 0);

    for (size_t i = 0; i < ARRAY_LENGTH(fixed); i++)
        words_add(&arguments, fixed[i]);
    words_add_format(&arguments, "--partition=%s",
                     given->partition ? given->partition : inquiry->first->partitions);
    words_add_format(&arguments, "--immediate=%u", given->wait_seconds);
    if (exclude_others(&arguments, file, &inquiries->cluster, inquiry)) {
        for (char **word = given->for_salloc; *word; word++)
            words_add(&arguments, *word);
        slurm_variables_outside_job(&variables);
        job_add_describing_srun(&arguments, &(struct words){0}, &variables);
        inquiry->has_started =
            slurm_command_start(&inquiry->command, &arguments, variables.items, &inquiry->error);
    }
    if (file >= 0)
        close(file);
    words_clear(&variables);
    words_clear(&arguments);
}

/* The options for salloc could have chosen another node. */
static bool check_answer(const struct described_job *job, const struct cluster *cluster,
                         struct inquiry *inquiry)
{
    for (unsigned i = 0; i < cluster->count; i++)
        if (strcmp(cluster->nodes[i].name, job->nodes[0].name) == 0 &&
            has_type(&cluster->nodes[i], inquiry))
            return true;
    return error_unmet(&inquiry->error, "the job ran on %s, which is of another type",
                       text_quote(job->nodes[0].name).text);
}

/* Without an answer, the nodes keep a former description that still fits them. */
static void store(struct inquiries *inquiries, const struct inquiry *inquiry,
                  const struct node_description *answer)
{
    for (unsigned i = 0; i < inquiries->cluster.count; i++) {
        const struct cluster_node *node = &inquiries->cluster.nodes[i];
        struct node_description former = {0};
        struct error ignored;

        if (has_type(node, inquiry) &&
            (answer || node_types_find(&inquiries->former, node, &former, &ignored)))
            node_types_add(&inquiries->types, node, answer ? answer : &former);
    }
}

static void finish(struct inquiry *inquiry, struct inquiries *inquiries)
{
    struct described_job job = {0};
    unsigned seconds = inquiries->arguments->wait_seconds + JOB_DESCRIBE_SECONDS;
    char *output = inquiry->has_started
                       ? job_finish_describing(&inquiry->command, seconds, &job, &inquiry->error)
                       : NULL;
    bool answered = output && check_answer(&job, &inquiries->cluster, inquiry);

    printf("%s %u node%s like %s in %s: %s\n", answered ? "ok    " : "FAULT ", inquiry->node_count,
           text_plural(inquiry->node_count),
           text_quote(answered ? job.nodes[0].name : inquiry->first->name).text,
           text_quote(inquiry->first->partitions).text,
           answered ? text_quote(inquiry->first->hardware).text : inquiry->error.text);
    fflush(stdout);
    inquiries->answers += answered;
    inquiries->failures += !answered;
    store(inquiries, inquiry, answered ? job.nodes : NULL);
    free(job.nodes);
    free(output);
}

static bool is_wanted(const struct inquiry *inquiry, const struct describe_arguments *arguments)
{
    return !arguments->partition || cluster_node_is_in(inquiry->first, arguments->partition);
}

/* The jobs wait for their nodes side by side. */
static void ask_nodes(struct inquiries *inquiries)
{
    struct inquiry *list = list_types(&inquiries->cluster);

    for (struct inquiry *inquiry = list; inquiry->first; inquiry++)
        if (!inquiry->takes_jobs)
            error_unmet(&inquiry->error, "every one is down or drained");
        else if (is_wanted(inquiry, inquiries->arguments))
            start(inquiry, inquiries);
    for (struct inquiry *inquiry = list; inquiry->first; inquiry++)
        if (is_wanted(inquiry, inquiries->arguments))
            finish(inquiry, inquiries);
        else
            store(inquiries, inquiry, NULL);
    free(list);
}

/* A file that is not ours is never replaced. */
static bool describe(struct inquiries *inquiries, const char *path, struct error *error)
{
    const char *partition = inquiries->arguments->partition;

    inquiries->types = node_types_create(path);
    if (access(path, F_OK) != 0)
        inquiries->former = node_types_create(path);
    else if (!node_types_load(&inquiries->former, path, error))
        return false;
    if (!node_types_check_writable(path, error) || !cluster_load(&inquiries->cluster, error) ||
        (partition && !cluster_check_partition(&inquiries->cluster, partition, error)))
        return false;
    ask_nodes(inquiries);
    if (inquiries->answers > 0 && !node_types_save(&inquiries->types, error))
        return false;
    if (inquiries->answers > 0)
        printf("Stored in %s. Every host where users plan needs this file.\n",
               text_quote(path).text);
    return inquiries->failures == 0 ||
           error_unmet(error,
                       "%u type%s of node gave no answer. Run this again later, with a longer "
                       "--wait, or with the options that salloc needs after --",
                       inquiries->failures, text_plural(inquiries->failures));
}

static bool parse(int argc, char **argv, struct describe_arguments *arguments, struct error *error)
{
    static const struct option table[] = {
        {"help", no_argument, NULL, 'h'},
        {"partition", required_argument, NULL, 'p'},
        {"output", required_argument, NULL, 'o'},
        {"wait", required_argument, NULL, 'w'},
        {0},
    };

    for (int option; (option = getopt_long(argc, argv, "+:h", table, NULL)) != -1;) {
        if (option == 'h')
            arguments->help = true;
        else if (option == 'p')
            arguments->partition = optarg;
        else if (option == 'o')
            arguments->output = optarg;
        else if (option != 'w')
            return command_refuse_option(option, argv, error);
        else if (!arguments_take_count("--wait=", MOST_WAIT_SECONDS, &arguments->wait_seconds,
                                       error))
            return false;
    }
    arguments->for_salloc = &argv[optind];
    return optind == argc || argv[optind][0] == '-' ||
           error_malformed(error, "'%s' is not an option. See 'lama describe --help'",
                           text_quote(argv[optind]).text);
}

bool command_describe(int argc, char **argv, struct error *error)
{
    struct describe_arguments arguments = {.wait_seconds = DEFAULT_WAIT_SECONDS};
    struct inquiries inquiries = {.arguments = &arguments};

    if (!parse(argc, argv, &arguments, error))
        return false;
    if (arguments.help) {
        print_help();
        return true;
    }

    char *config = installation_read_config(error);
    if (!config)
        return false;

    char *path = node_types_locate(config);
    bool described = describe(&inquiries, arguments.output ? arguments.output : path, error);
    node_types_clear(&inquiries.types);
    node_types_clear(&inquiries.former);
    cluster_clear(&inquiries.cluster);
    free(path);
    free(config);
    return described;
}
