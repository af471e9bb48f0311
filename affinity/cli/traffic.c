/* `lama traffic`: what a recording says about a program, and about a placement of it. */
#include "affinity/bounds.h"
#include "affinity/cli/command.h"
#include "affinity/cli/switch_source.h"
#include "affinity/cli/traffic_placement.h"
#include "affinity/traffic/allocate.h"
#include "affinity/traffic/analysis.h"
#include "affinity/traffic/files.h"
#include "affinity/traffic/graph.h"
#include "affinity/traffic/pattern.h"
#include "affinity/traffic/trace.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum {
    TRAFFIC_FORMAT = FIRST_OWN_OPTION,
    TRAFFIC_COLUMNS,
    TRAFFIC_COLLECTIVES,
    TRAFFIC_FLOOR,
    TRAFFIC_FOLD,
    TRAFFIC_SECONDS,
    TRAFFIC_PACKET,
    TRAFFIC_BANDWIDTH,
    TRAFFIC_TORUS,
    TRAFFIC_RADIX,
    TRAFFIC_DRAGONFLY
};

static const struct option own_options[] = {
    {"format", required_argument, NULL, TRAFFIC_FORMAT},
    {"columns", required_argument, NULL, TRAFFIC_COLUMNS},
    {"collectives", no_argument, NULL, TRAFFIC_COLLECTIVES},
    {"subtract-floor", no_argument, NULL, TRAFFIC_FLOOR},
    {"fold", required_argument, NULL, TRAFFIC_FOLD},
    {"seconds", required_argument, NULL, TRAFFIC_SECONDS},
    {"packet", required_argument, NULL, TRAFFIC_PACKET},
    {"bandwidth", required_argument, NULL, TRAFFIC_BANDWIDTH},
    {"torus", required_argument, NULL, TRAFFIC_TORUS},
    {"radix", required_argument, NULL, TRAFFIC_RADIX},
    {"dragonfly", required_argument, NULL, TRAFFIC_DRAGONFLY},
    {0},
};

struct study {
    const struct format *format;
    unsigned rank_count;
    struct table_shape columns;
    bool adds_collectives;
    bool subtracts_floor;
    struct grid fold;
    double seconds;
    double gigabytes_a_second;
    struct network_settings network;
    char model[sizeof "dragonfly:4294967295"]; /* that was given a size, as a value of --topology */
    struct options options;
    struct request request;
    struct nodes nodes;
    bool describes_nodes;

    struct records records;
    struct traffic ordering;    /* what srun would order the ranks by */
    struct traffic traffic;     /* what is measured */
    struct placement placement; /* that is measured */
    struct placement judged;    /* by the verdict; it may share the locations */
    struct analysis analysis;
};

typedef bool study_writer(struct study *study, struct error *error);
static study_writer write_report, write_trace, write_rank_order, write_table;

static const struct format {
    const char *name;
    study_writer *write;
    void (*write_analysis)(FILE *stream, const struct analysis *analysis);
} formats[] = {
    {"text", write_report, analysis_write_text},
    {"json", write_report, analysis_write_json},
    {"html", write_report, analysis_write_html},
    {"trace", write_trace, NULL},
    {"cray", write_rank_order, NULL},
    {"csv", write_table, NULL},
};

static void print_help(void)
{
    puts(
        "Usage: lama traffic [OPTION]... FILE...\n"
        "Say whether a new order of a program's ranks would help, and analyse what they send each\n"
        "other. A file is a recording, a table src,dst,bytes, a matrix (plain or Matrix Market),\n"
        "or from Open MPI's monitoring or dumpi2ascii. Several are added up.\n\n"
        "  --format=FORMAT    text (the default), json or html; trace for Perfetto; cray for\n"
        "                     MPICH_RANK_ORDER; csv for a table that --lama-traffic reads\n"
        "  -n NP              number of ranks, if the last ones are silent\n"
        "  --columns=NAMES    what a table's columns hold, in order, such as src,dst,-,KiB\n"
        "  --collectives      count the messages of collectives too\n"
        "  --subtract-floor   leave out what a rank sends to every other alike\n"
        "  --fold=EXTENTS     also give the rank locality on this grid, such as 12x14\n\n"
        "The networks:\n"
        "  --seconds=TIME     how long the program ran (default: as recorded)\n"
        "  --packet=BYTES     (default: 4096)\n"
        "  --bandwidth=GB/S   of a link (default: 12)\n"
        "  --torus=EXTENTS    (default: the smallest that holds the job)\n"
        "  --radix=PORTS      of the fat tree's switches (default: 48)\n"
        "  --dragonfly=P      nodes on a router (default: the fewest that will do)\n\n"
        "A placement, with these and a request; without one, each rank has a node:\n" NODES_HELP);
    arguments_print_request_help();
    puts("Example: lama traffic run.csv --nodes 4 --node 'pack:2 core:8 pu:2' --traffic run.csv");
}

static bool take_grid(const char *option, struct grid *grid, struct error *error)
{
    return grid_parse(optarg, grid, error) ||
           error_malformed(error, "%s%s: %s", option, text_quote(optarg).text, error->text);
}

static bool take_option(int option, void *context, struct error *error)
{
    struct study *study = context;

    switch (option) {
    case 'n':
        return arguments_take_count("-n ", MOST_RANKS, &study->rank_count, error);
    case TRAFFIC_FORMAT:
        study->format =
            arguments_take_format(formats, ARRAY_LENGTH(formats), sizeof *formats, error);
        return study->format != NULL;
    case TRAFFIC_COLUMNS:
        return header_parse_option(optarg, &study->columns, error) ||
               error_malformed(error, "--columns=%s: %s", text_quote(optarg).text, error->text);
    case TRAFFIC_COLLECTIVES:
        return study->adds_collectives = true;
    case TRAFFIC_FLOOR:
        return study->subtracts_floor = true;
    case TRAFFIC_FOLD:
        return take_grid("--fold=", &study->fold, error);
    case TRAFFIC_SECONDS:
        return arguments_take_amount("--seconds=", &study->seconds, error);
    case TRAFFIC_PACKET:
        return arguments_take_count("--packet=", INT32_MAX, &study->network.packet_bytes, error);
    case TRAFFIC_BANDWIDTH:
        return arguments_take_amount("--bandwidth=", &study->gigabytes_a_second, error);
    case TRAFFIC_TORUS:
        return take_grid("--torus=", &study->network.torus, error);
    case TRAFFIC_RADIX:
        snprintf(study->model, sizeof study->model, "fat-tree:%.10s", text_skip_blanks(optarg));
        return arguments_take_count("--radix=", MOST_PORTS, &study->network.radix, error) &&
               (study->network.radix >= LEAST_RADIX ||
                error_malformed(error, "--radix: a switch of a tree needs 4 ports or more"));
    case TRAFFIC_DRAGONFLY:
        snprintf(study->model, sizeof study->model, "dragonfly:%.10s", text_skip_blanks(optarg));
        return arguments_take_count("--dragonfly=", MOST_PORTS, &study->network.dragonfly, error);
    default:
        study->describes_nodes |= option != NODES_TOPOLOGY;
        return nodes_take_option(&study->nodes, option, error);
    }
}

static const char *explain_silence(const struct study *study)
{
    if (study->traffic.collective_bytes == 0 || study->subtracts_floor)
        return "";
    return study->adds_collectives
               ? ", except in collectives whose messages the recorder could not see"
               : ", except in collectives. Add --collectives";
}

static bool load_records(struct study *study, struct error *error)
{
    const struct analysis *analysis = &study->analysis;
    struct records *records = &study->records;

    if (!records_load(records, analysis->paths, analysis->path_count, &study->columns, error))
        return false;
    records->own.seconds = study->seconds > 0 ? study->seconds : records->own.seconds;
    study->ordering = records_join(records, &records->exchanges);
    return true;
}

/* A program that sends only in exchanges is measured by those. */
static bool choose_traffic(struct study *study, struct error *error)
{
    const struct records *records = &study->records;
    struct traffic *traffic = &study->traffic;
    const char *path = study->analysis.paths[0];

    *traffic = records_join(records, study->adds_collectives        ? &records->collectives
                                     : records->own.flow_count == 0 ? &records->exchanges
                                                                    : &(struct traffic){0});
    if (study->subtracts_floor)
        traffic_subtract_floor(traffic);
    if (traffic->bytes == 0 && records->timeline.span_count == 0)
        return error_unmet(error, "no byte goes from one rank to another in %s%s",
                           text_quote(path).text, explain_silence(study));
    if (!pattern_fit(traffic, path, study->rank_count, error))
        return false;
    study->ordering.rank_count = study->placement.rank_count = traffic->rank_count;
    return study->fold.dimension_count == 0 || grid_size(&study->fold) == traffic->rank_count ||
           error_unmet(error, "--fold=%s has %u ranks, and the traffic %u",
                       grid_format(&study->fold).text, grid_size(&study->fold),
                       traffic->rank_count);
}

static bool is_stream(const char *path)
{
    struct stat status;

    return strcmp(path, "-") == 0 || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode));
}

static bool place_and_judge(struct study *study, struct error *error)
{
    const struct analysis *analysis = &study->analysis;
    struct verdict *verdict = &study->analysis.verdict;
    struct placement *placement = &study->placement;
    struct nodes *nodes = &study->nodes;

    if (!nodes->topology && *study->model && !nodes->job)
        nodes->topology = study->model;
    if (!choose_traffic(study, error) ||
        !(study->describes_nodes || options_place(&study->options)
              ? placement_from_request(placement, nodes, &study->options, &study->request, error)
              : placement_from_records(placement, nodes, &study->records, error)))
        return false;
    study->judged = placement->basis == BASIS_REQUEST && !options_place(&study->options) &&
                            !options_place(&nodes->real.terms.options)
                        ? placement_spread(placement, nodes)
                        : *placement;
    placement = &study->judged;
    verdict->needs_conversion =
        analysis->path_count > 1 || study->columns.width > 0 || is_stream(analysis->paths[0]);
    verdict->basis = placement->basis;
    verdict->node_count = placement->node_count;
    verdict->command = placement_make_command(
        placement, study->options, verdict->needs_conversion ? CONVERTED_PATH : analysis->paths[0]);
    verdict_reach(verdict, &study->ordering, placement->locations, &nodes->switches);
    return true;
}

static void measure_placement(struct study *study)
{
    struct analysis *analysis = &study->analysis;
    const struct location *locations = study->placement.locations;

    analysis->crossing = traffic_cross(&study->traffic, locations, NULL);
    analysis->crossing_switches =
        switches_measure(&study->nodes.switches, &study->traffic, locations, NULL).leaf /
        fmax(study->traffic.bytes, DBL_MIN);
    for (unsigned rank = 0; rank < study->placement.rank_count; rank++)
        for (unsigned boundary = 0; boundary < BOUNDARY_COUNT; boundary++)
            analysis->has_boundary[boundary] |= locations[rank].objects[boundary] > 0;
}

/* Without a request, the models give each rank a node of its own. */
static bool load_networks(struct study *study, struct error *error)
{
    struct analysis *analysis = &study->analysis;
    const struct placement *placement = &study->placement;
    const struct nodes *nodes = &study->nodes;
    unsigned *node_of_rank = allocate(placement->rank_count, sizeof *node_of_rank);
    bool is_loaded = true;

    study->network.bytes_a_second = study->gigabytes_a_second * 1e9;
    study->network.real = &nodes->switches;
    analysis->node_count =
        placement->basis == BASIS_REQUEST ? placement->node_count : placement->rank_count;
    analysis->network_count = nodes->switches.level_count > 0 &&
                                      !(nodes->topology && switch_source_is_model(nodes->topology))
                                  ? NETWORK_COUNT
                                  : NETWORK_REAL;
    for (enum network_kind kind = 0; is_loaded && kind < analysis->network_count; kind++) {
        for (unsigned rank = 0; rank < placement->rank_count; rank++)
            node_of_rank[rank] = placement->basis == BASIS_REQUEST || kind == NETWORK_REAL
                                     ? location_node(&placement->locations[rank])
                                     : rank;
        is_loaded = network_load(&analysis->networks[kind], kind, &study->network, &study->traffic,
                                 node_of_rank, analysis->node_count, error);
    }
    free(node_of_rank);
    return is_loaded;
}

static bool write_report(struct study *study, struct error *error)
{
    struct analysis *analysis = &study->analysis;

    if (!place_and_judge(study, error) || !load_networks(study, error))
        return false;
    if (study->placement.basis == BASIS_REQUEST)
        measure_placement(study);
    if (study->records.timeline.span_count > 0)
        analysis->waiting = timeline_sum(&study->records.timeline, study->traffic.rank_count);
    analysis_measure(analysis, &study->fold);
    study->format->write_analysis(stdout, analysis);
    return true;
}

static bool write_trace(struct study *study, struct error *error)
{
    if (study->records.timeline.span_count == 0)
        return error_unmet(error, "%s has no timeline. Record it with --lama-timeline",
                           text_quote(study->analysis.paths[0]).text);
    trace_write(stdout, &study->records);
    return true;
}

static bool write_rank_order(struct study *study, struct error *error)
{
    const struct placement *placement = &study->judged;

    if (!graph_check_metis(error) || !place_and_judge(study, error))
        return false;
    if (placement->basis == BASIS_GUESS)
        return error_unmet(
            error, "%s does not say how many ranks a node has. Give --nodes and --node, or --job",
            text_quote(study->analysis.paths[0]).text);

    struct location *ordered = allocate(placement->rank_count, sizeof *ordered);
    for (unsigned rank = 0; rank < placement->rank_count; rank++)
        ordered[rank] = placement->locations[study->analysis.verdict.places[rank]];

    bool is_written = report_write_rank_order(stdout, ordered, placement->rank_count);
    free(ordered);
    return is_written || error_no_memory(error);
}

/* The last row tells how many ranks there are. */
static bool write_table(struct study *study, struct error *error)
{
    bool is_chosen = study->adds_collectives || study->subtracts_floor;
    struct traffic *traffic = is_chosen ? &study->traffic : &study->ordering;

    if (is_chosen ? !choose_traffic(study, error)
                  : !pattern_fit(traffic, study->analysis.paths[0], study->rank_count, error))
        return false;
    puts("src,dst,bytes,messages");
    for (const struct flow *flow = traffic->flows; flow < traffic->flows + traffic->flow_count;
         flow++)
        printf("%u,%u,%.17g,%.17g\n", flow->source, flow->destination, flow->bytes, flow->messages);
    printf("%u,%u,0,0\n", traffic->rank_count - 1, traffic->rank_count - 1);
    return true;
}

bool command_traffic(int argc, char **argv, struct error *error)
{
    static const struct syntax syntax = {":hn:", own_options, true, take_option};
    struct study study = {.format = &formats[0],
                          .gigabytes_a_second = 12,
                          .network = {.packet_bytes = 4096, .radix = USUAL_RADIX}};
    bool wants_help = false;
    bool succeeded =
        arguments_parse(argc, argv, &syntax, &study, &study.options, &wants_help, error);

    study.analysis = (struct analysis){.traffic = &study.traffic,
                                       .paths = (const char *const *)&argv[optind],
                                       .path_count = (size_t)(argc - optind)};
    if (succeeded && wants_help)
        print_help();
    else if (succeeded)
        succeeded =
            (optind < argc ||
             error_malformed(error, "the traffic file is missing. See 'lama traffic --help'")) &&
            options_parse(&study.options, "--", &study.request, error) &&
            load_records(&study, error) && study.format->write(&study, error);
    request_clear(&study.request);
    analysis_clear(&study.analysis);
    traffic_clear(&study.traffic);
    traffic_clear(&study.ordering);
    records_clear(&study.records);
    nodes_clear(&study.nodes);
    if (study.judged.locations != study.placement.locations)
        free(study.judged.locations);
    free(study.placement.locations);
    return succeeded;
}
