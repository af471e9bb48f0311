/* `lama plan`: the layout that srun would give, without running anything. */
#include "affinity/bounds.h"
#include "affinity/cli/command.h"
#include "affinity/cli/nodes.h"
#include "affinity/report/report.h"
#include "affinity/traffic/pattern.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PLAN_FORMAT = FIRST_OWN_OPTION,
    PLAN_EXPLAIN
};

static bool write_text_and_drawing(struct report *report, struct error *error)
{
    return report_write_text(report, error) && fputc('\n', report->stream) &&
           report_write_drawing(report, error);
}

struct format {
    const char *name;
    report_writer *write;
    bool shows_devices; /* even those that the request does not ask for */
    bool is_for_people;
};

static const struct format formats[] = {
    {"text", report_write_text, false, true},
    {"drawing", report_write_drawing, true, true},
    {"svg", report_write_svg, true, false},
    {"json", report_write_json, false, false},
    {"csv", report_write_csv, false, false},
    {"slurm", report_write_slurm, false, false},
    {"hostfile", report_write_hostfile, false, false},
    {"rankfile", report_write_rankfile, false, false},
    {"cray", report_write_cray, false, false},
};
static const struct format for_a_terminal = {"", write_text_and_drawing, true, true};

struct plan {
    struct options options;
    struct nodes nodes;
    unsigned rank_count;
    const struct format *format;
    bool explains;
};

static void print_help(void)
{
    puts("Usage: lama plan [OPTION]...\n"
         "Show where the ranks of a request would run.\n\n"
         "The job:\n"
         "  -n NP              number of ranks (default: the job's, or one per core as far as they "
         "fit)\n" NODES_HELP "\n\n"
         "The output, which on a terminal is text and a drawing, and elsewhere text:\n"
         "  --format=FORMAT    text, drawing, svg, json or csv; slurm or hostfile for srun;\n"
         "                     rankfile for Open MPI; cray for MPICH_RANK_ORDER\n"
         "  --explain          say why the layout is so");
    arguments_print_request_help();
    puts("Example: lama plan -n 16 --nodes 2 --node 'pack:2 core:8 pu:2' --map nbsch --mppr 1:c");
}

static bool take_option(int option, void *context, struct error *error)
{
    struct plan *plan = context;

    switch (option) {
    case 'n':
        return arguments_take_count("-n ", MOST_RANKS, &plan->rank_count, error);
    case PLAN_FORMAT:
        plan->format =
            arguments_take_format(formats, ARRAY_LENGTH(formats), sizeof *formats, error);
        return plan->format != NULL;
    case PLAN_EXPLAIN:
        plan->explains = true;
        return true;
    default:
        return nodes_take_option(&plan->nodes, option, error);
    }
}

static bool print_layout(struct plan *plan, const struct layout *layout,
                         const struct request *request, struct error *error)
{
    struct report report = {.stream = stdout,
                            .layout = layout,
                            .request = request,
                            .has_host_names = plan->nodes.has_host_names,
                            .notes = plan->nodes.real.notes};

    plan->nodes.real.notes = (struct words){0};
    command_suit_terminal(&report);
    if (!plan->explains || !plan->format->is_for_people)
        report_add_notes(&report.notes, layout, request);

    bool printed = plan->format->write(&report, error);
    fflush(stdout);
    for (size_t i = 0; printed && i < report.notes.count; i++)
        fprintf(stderr, "lama: note: %s\n", report.notes.items[i]);
    words_clear(&report.notes);
    return printed;
}

/* A request that does not fit is explained too. */
static void advise_on_nodes(const struct nodes *nodes, const struct request *request,
                            struct error *error)
{
    if (request->rankfile && !nodes->has_host_names)
        error_append(error, ". --hosts gives the nodes your own names");
    if (request_wants_devices(request) && nodes->described_count > 0 &&
        nodes->machines[0].topology->devices.count == 0)
        error_append(error,
                     ". A synthetic string has no devices, but a file from 'lstopo node.xml' "
                     "on such a node does");
}

static bool plan_request(struct plan *plan, struct request *request, struct error *error)
{
    struct nodes *nodes = &plan->nodes;

    if (!nodes_load_for_step(nodes, &plan->options, request, &plan->rank_count,
                             plan->format->shows_devices, error) ||
        ((request_reorders(request) || nodes->topology) && !nodes_load_switches(nodes, error)))
        return false;

    struct layout *layout = pattern_place(request, nodes->machines, nodes->count, &nodes->switches,
                                          plan->rank_count, error);
    if (!layout && error->kind == ERROR_UNMET)
        advise_on_nodes(nodes, request, error);

    bool printed = layout && print_layout(plan, layout, request, error);
    if (plan->explains && !report_explain(plan->format->is_for_people ? stdout : stderr, request,
                                          nodes->machines, nodes->count, layout))
        printed = error_no_memory(error);
    layout_destroy(layout);
    return printed;
}

static bool run(int argc, char **argv, struct plan *plan, struct error *error)
{
    static const struct option own_options[] = {
        {"format", required_argument, NULL, PLAN_FORMAT},
        {"explain", no_argument, NULL, PLAN_EXPLAIN},
        {0},
    };
    static const struct syntax syntax = {":hn:", own_options, true, take_option};
    struct request request;
    bool wants_help = false;

    if (!arguments_parse(argc, argv, &syntax, plan, &plan->options, &wants_help, error))
        return false;
    if (optind < argc)
        return error_malformed(error,
                               "'%s' is not an option. Put a value with blanks in quotes, "
                               "as in --node 'pack:2 core:8 pu:2'",
                               text_quote(argv[optind]).text);
    if (wants_help) {
        print_help();
        return true;
    }
    if (!options_parse(&plan->options, "--", &request, error))
        return false;

    bool planned = plan_request(plan, &request, error);
    request_clear(&request);
    return planned;
}

bool command_plan(int argc, char **argv, struct error *error)
{
    struct plan plan = {.format = isatty(STDOUT_FILENO) ? &for_a_terminal : &formats[0]};
    bool succeeded = run(argc, argv, &plan, error);

    nodes_print_notes(&plan.nodes);
    nodes_clear(&plan.nodes);
    return succeeded;
}
