/* `lama plan`: the layout that srun would give, without Slurm. */
#include "affinity/bounds.h"
#include "affinity/cli/command.h"
#include "affinity/cli/nodes.h"
#include "affinity/report/report.h"
#include "affinity/request/options.h"
#include "common/text.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

/* getopt's values for options without a letter. The request's follow, in their table's order. */
enum {
    PLAN_NODE = 256,
    PLAN_ALLOWED,
    PLAN_NODES,
    PLAN_FORMAT,
    PLAN_FIRST_OPTION
};

static const struct option own_options[] = {
    {"help", no_argument, NULL, 'h'},
    {"node", required_argument, NULL, PLAN_NODE},
    {"allowed", required_argument, NULL, PLAN_ALLOWED},
    {"nodes", required_argument, NULL, PLAN_NODES},
    {"format", required_argument, NULL, PLAN_FORMAT},
};

static const struct format {
    const char *name;
    bool (*write)(FILE *stream, const struct layout *layout, const struct request *request);
    bool holds_notes;
} formats[] = {
    {"text", report_write_text, false},
    {"json", report_write_json, true},
};

struct plan_arguments {
    bool help;
    struct options options;
    unsigned rank_count;
    unsigned copies;
    const struct format *format;
    struct node_argument *nodes; /* room for one per argument */
    unsigned node_count;
};

static void print_help(void)
{
    puts("Usage: lama plan [OPTION]...\n"
         "Show where the ranks of a request would run, without Slurm.\n\n"
         "The job:\n"
         "  -n NP              number of ranks (default: one per core, as far as they fit)\n"
         "  --node=TOPOLOGY    an hwloc synthetic string or XML file (default: this machine);\n"
         "                     repeat it for unequal nodes\n"
         "  --allowed=LIST     the CPUs that the job owns on the --node before it\n"
         "  --nodes=N          N copies of a single node\n"
         "  --format=FORMAT    text (the default) or json\n\n"
         "The request, which srun takes as --lama-NAME:");
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_definition *option = &option_definitions[id];
        int width = printf("  --%s%s%s", option->name, option->argument ? "=" : "",
                           option->argument ? option->argument : "");

        printf("%*s%s\n", 21 - width, "", option->help);
    }
    puts("\nTokens: n node, b board, N NUMA domain, s socket, L3 L2 L1 caches, c core, h thread.\n"
         "Example: lama plan -n 16 --nodes 2 --node 'pack:2 core:8 pu:2' --map nbsch --mppr 1:c");
}

static bool take_count(const char *option, unsigned most, unsigned *count, struct error *error)
{
    return (text_to_number(optarg, most, count) && *count > 0) ||
           error_malformed(error, "%s%s: give a number from 1 to the limit of %u", option,
                           text_quote(optarg).text, most);
}

static bool take_format(struct plan_arguments *arguments, struct error *error)
{
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++) {
        if (text_is_word(optarg, formats[i].name)) {
            arguments->format = &formats[i];
            return true;
        }
    }
    return error_malformed(error, "--format=%s: there is no such format. Write text or json",
                           text_quote(optarg).text);
}

static bool take_node(struct plan_arguments *arguments, struct error *error)
{
    if (arguments->node_count == 0 && arguments->nodes[0].allowed)
        return error_malformed(error,
                               "--allowed applies to the --node before it. Put it after one");
    arguments->nodes[arguments->node_count++].source = optarg;
    return true;
}

static bool take_allowed(struct plan_arguments *arguments, struct error *error)
{
    unsigned node = arguments->node_count ? arguments->node_count - 1 : 0;

    if (arguments->nodes[node].allowed)
        return error_malformed(error, "--allowed is given twice for one node. Join the lists");
    arguments->nodes[node].allowed = optarg;
    return true;
}

static bool take_option(int option, char **argv, struct plan_arguments *arguments,
                        struct error *error)
{
    switch (option) {
    case 'h':
        arguments->help = true;
        return true;
    case 'n':
        return take_count("-n ", MOST_RANKS, &arguments->rank_count, error);
    case PLAN_NODES:
        return take_count("--nodes=", MOST_NODES, &arguments->copies, error);
    case PLAN_NODE:
        return take_node(arguments, error);
    case PLAN_ALLOWED:
        return take_allowed(arguments, error);
    case PLAN_FORMAT:
        return take_format(arguments, error);
    case '?':
    case ':':
        return command_refuse_option(option, argv, error);
    default:
        arguments->options.values[option - PLAN_FIRST_OPTION] = optarg ? optarg : "yes";
        return true;
    }
}

static bool parse_arguments(int argc, char **argv, struct plan_arguments *arguments,
                            struct error *error)
{
    struct option table[ARRAY_LENGTH(own_options) + OPTION_COUNT + 1] = {0};

    memcpy(table, own_options, sizeof own_options);
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        table[ARRAY_LENGTH(own_options) + id] = (struct option){
            .name = option_definitions[id].name,
            .has_arg = option_definitions[id].argument ? required_argument : no_argument,
            .val = PLAN_FIRST_OPTION + (int)id,
        };
    for (int option; (option = getopt_long(argc, argv, ":hn:", table, NULL)) != -1;)
        if (!take_option(option, argv, arguments, error))
            return false;
    if (optind < argc)
        return error_malformed(error,
                               "'%s' is not an option. Put a value with blanks in quotes, "
                               "as in --node 'pack:2 core:8 pu:2'",
                               text_quote(argv[optind]).text);
    if (arguments->node_count == 0)
        arguments->node_count = 1;
    return true;
}

static bool print_layout(const struct layout *layout, const struct request *request,
                         const struct format *format, struct error *error)
{
    struct note notes[LEVEL_COUNT];
    unsigned note_count = format->holds_notes ? 0 : report_notes(layout, request, notes);

    for (unsigned i = 0; i < note_count; i++)
        fprintf(stderr, "lama: note: %s\n", notes[i].text);
    return format->write(stdout, layout, request) || error_no_memory(error);
}

static bool plan(const struct plan_arguments *arguments, struct error *error)
{
    struct request request;
    struct nodes nodes;
    struct layout *layout = NULL;

    if (!options_parse(&arguments->options, "--", &request, error))
        return false;
    if (nodes_load(&nodes, arguments->nodes, arguments->node_count, arguments->copies, error))
        layout = layout_create(&request, nodes.machines, nodes.count, arguments->rank_count, error);

    bool printed = layout && print_layout(layout, &request, arguments->format, error);
    layout_destroy(layout);
    nodes_clear(&nodes);
    request_clear(&request);
    return printed;
}

bool command_plan(int argc, char **argv, struct error *error)
{
    struct plan_arguments arguments = {.format = &formats[0]};

    if (!(arguments.nodes = calloc((size_t)argc, sizeof *arguments.nodes)))
        return error_no_memory(error);

    bool succeeded = parse_arguments(argc, argv, &arguments, error);
    if (succeeded && arguments.help)
        print_help();
    else if (succeeded)
        succeeded = plan(&arguments, error);
    free(arguments.nodes);
    return succeeded;
}
