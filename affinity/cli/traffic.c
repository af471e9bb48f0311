/* `lama traffic`: what a recording says about a program, and about a placement of it. */
#include "affinity/bounds.h"
#include "affinity/cli/command.h"
#include "affinity/cli/nodes.h"
#include "affinity/traffic/allocate.h"
#include "affinity/traffic/analysis.h"
#include "affinity/traffic/files.h"
#include "affinity/traffic/pattern.h"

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
    TRAFFIC_DRAGONFLY,
    MOST_PORTS = 4096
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

static const struct format {
    const char *name;
    void (*write)(FILE *stream, const struct analysis *analysis);
} formats[] = {
    {"text", analysis_write_text}, {"json", analysis_write_json}, {"html", analysis_write_html}};

struct study {
    const struct format *format;
    unsigned rank_count;
    struct read_options reading;
    bool subtracts_floor;
    struct grid fold;
    double seconds;
    double gigabytes_a_second;
    struct network_settings network;
    struct options options;
    struct nodes nodes;
    bool describes_nodes;

    struct traffic traffic;
    struct analysis analysis;
    unsigned *node_of_rank;
};

static void print_help(void)
{
    puts("Usage: lama traffic [OPTION]... FILE...\n"
         "Analyse what the ranks of a program send each other. A file is a recording, a table\n"
         "src,dst,bytes, a matrix (plain or Matrix Market), or from Open MPI's monitoring.\n"
         "Several are added up.\n\n"
         "  --format=FORMAT    text (the default), json or html\n"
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
        return header_parse_option(optarg, &study->reading.columns, error) ||
               error_malformed(error, "--columns=%s: %s", text_quote(optarg).text, error->text);
    case TRAFFIC_COLLECTIVES:
        return study->reading.adds_collectives = true;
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
        return arguments_take_count("--radix=", MOST_PORTS, &study->network.radix, error) &&
               (study->network.radix >= 4 ||
                error_malformed(error, "--radix: a switch of a tree needs 4 ports or more"));
    case TRAFFIC_DRAGONFLY:
        return arguments_take_count("--dragonfly=", MOST_PORTS, &study->network.dragonfly, error);
    default:
        study->describes_nodes = true;
        return nodes_take_option(&study->nodes, option, error);
    }
}

static const char *explain_silence(const struct study *study)
{
    if (study->traffic.collective_bytes == 0 || study->subtracts_floor)
        return "";
    return study->reading.adds_collectives
               ? ", except in collectives whose messages the recorder could not see"
               : ", except in collectives. Add --collectives";
}

static bool load_traffic(struct study *study, struct error *error)
{
    struct traffic *traffic = &study->traffic;
    const struct analysis *analysis = &study->analysis;

    if (!traffic_load(traffic, analysis->paths, analysis->path_count, &study->reading, error))
        return false;
    if (study->subtracts_floor)
        traffic_subtract_floor(traffic);
    if (traffic->bytes == 0)
        return error_unmet(error, "no byte goes from one rank to another in %s%s",
                           text_quote(analysis->paths[0]).text, explain_silence(study));
    if (!pattern_fit(traffic, analysis->paths[0], study->rank_count, error))
        return false;
    traffic->seconds = study->seconds > 0 ? study->seconds : traffic->seconds;
    return study->fold.dimension_count == 0 || grid_size(&study->fold) == traffic->rank_count ||
           error_unmet(error, "--fold=%s has %u ranks, and the traffic %u",
                       grid_format(&study->fold).text, grid_size(&study->fold),
                       traffic->rank_count);
}

static void measure_placement(struct study *study, const struct layout *layout)
{
    struct analysis *analysis = &study->analysis;
    struct location *locations = allocated(locations_make(layout));

    analysis->crossing = traffic_cross(&study->traffic, locations, NULL);
    analysis->node_count = layout->node_count;
    for (unsigned rank = 0; rank < layout->rank_count; rank++) {
        study->node_of_rank[rank] = layout->ranks[rank].node;
        for (unsigned boundary = 0; boundary < BOUNDARY_COUNT; boundary++)
            analysis->has_boundary[boundary] |= locations[rank].objects[boundary] > 0;
    }
    free(locations);
}

static bool place(struct study *study, struct request *request, struct error *error)
{
    unsigned rank_count = study->traffic.rank_count;

    study->node_of_rank = allocate(rank_count, sizeof *study->node_of_rank);
    if (!study->describes_nodes && !options_place(&study->options)) {
        for (unsigned rank = 0; rank < rank_count; rank++)
            study->node_of_rank[rank] = rank;
        study->analysis.node_count = rank_count;
        return true;
    }

    struct layout *layout =
        nodes_load_for_step(&study->nodes, &study->options, request, &rank_count, false, error)
            ? pattern_place(request, study->nodes.machines, study->nodes.count, rank_count, error)
            : NULL;
    nodes_print_notes(&study->nodes);
    if (!layout)
        return false;
    measure_placement(study, layout);
    layout_destroy(layout);
    return true;
}

static bool analyse(struct study *study, struct request *request, struct error *error)
{
    struct analysis *analysis = &study->analysis;

    if (!load_traffic(study, error) || !place(study, request, error))
        return false;
    study->network.bytes_a_second = study->gigabytes_a_second * 1e9;
    for (enum network_kind kind = 0; kind < NETWORK_COUNT; kind++)
        if (!network_load(&analysis->networks[kind], kind, &study->network, &study->traffic,
                          study->node_of_rank, analysis->node_count, error))
            return false;
    analysis_measure(analysis, &study->fold);
    study->format->write(stdout, analysis);
    return true;
}

bool command_traffic(int argc, char **argv, struct error *error)
{
    static const struct syntax syntax = {":hn:", own_options, true, take_option};
    struct study study = {.format = &formats[0],
                          .gigabytes_a_second = 12,
                          .network = {.packet_bytes = 4096, .radix = 48}};
    struct request request = {0};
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
            options_parse(&study.options, "--", &request, error) &&
            analyse(&study, &request, error);
    request_clear(&request);
    analysis_clear(&study.analysis);
    traffic_clear(&study.traffic);
    nodes_clear(&study.nodes);
    free(study.node_of_rank);
    return succeeded;
}
