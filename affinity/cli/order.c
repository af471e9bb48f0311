/* `lama order`, which only srun runs. See affinity/layout/srun_pipe.h. */
#include "affinity/bounds.h"
#include "affinity/cli/arguments.h"
#include "affinity/cli/command.h"
#include "affinity/cli/switch_source.h"
#include "affinity/layout/srun_pipe.h"
#include "affinity/traffic/pattern.h"
#include "common/file.h"

#include <stdlib.h>
#include <string.h>

static bool take_rank_count(int option, void *rank_count, struct error *error)
{
    (void)option;
    return arguments_take_count("-n ", MOST_RANKS, rank_count, error);
}

/* An srun of an earlier release sends no names. */
static void load_switches(struct switches *switches, const char *path,
                          const struct location *locations, unsigned rank_count)
{
    char *text = path ? file_read(path, 2048 * MEBIBYTE, NULL) : NULL;
    struct words names = {0};
    struct error ignored;
    bool has_all = text != NULL;

    for (char *rest = text; rest && *rest;)
        words_add(&names, strsep(&rest, "\n"));
    for (unsigned rank = 0; rank < rank_count; rank++)
        has_all &= location_node(&locations[rank]) < names.count;
    if (has_all)
        switches_load(switches, NULL, &names, &ignored);
    words_clear(&names);
    free(text);
}

/* The paths are those of the locations and of the nodes' names. */
static bool print_places(const struct traffic *traffic, const struct request *request,
                         char *const *paths, struct error *error)
{
    char *text = file_read(paths[0], 2048 * MEBIBYTE, NULL);
    struct location *locations = text ? (struct location *)srun_pipe_read_numbers(
                                            text, traffic->rank_count * LOCATION_NUMBERS)
                                      : NULL;
    struct switches switches = {0};

    free(text);
    if (!locations)
        return error_unmet(error, "the lama command is of another release than the plugin");
    load_switches(&switches, paths[1], locations, traffic->rank_count);

    unsigned *places = pattern_arrange(traffic, request, locations, &switches);
    srun_pipe_write_numbers(stdout, places, traffic->rank_count);
    switches_clear(&switches);
    free(places);
    free(locations);
    return true;
}

bool command_order(int argc, char **argv, struct error *error)
{
    static const struct option no_options[] = {{0}};
    static const struct syntax syntax = {":hn:", no_options, false, take_rank_count};
    struct options options = {0};
    struct request request = {0};
    struct traffic traffic = {0};
    unsigned rank_count = 0;
    bool wants_help = false;
    bool ordered =
        arguments_parse(argc, argv, &syntax, &rank_count, &options, &wants_help, error) &&
        options_parse(&options, "--", &request, error) &&
        (request_reorders(&request) ||
         error_malformed(error, "this command is for srun. See 'lama plan --help'")) &&
        pattern_load(&traffic, &request, rank_count, error) &&
        (optind == argc || print_places(&traffic, &request, &argv[optind], error));

    traffic_clear(&traffic);
    request_clear(&request);
    return ordered;
}
