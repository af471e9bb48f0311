/* `lama order`, which only srun runs. See affinity/layout/srun_pipe.h. */
#include "affinity/bounds.h"
#include "affinity/cli/arguments.h"
#include "affinity/cli/command.h"
#include "affinity/layout/srun_pipe.h"
#include "affinity/traffic/pattern.h"
#include "common/file.h"

#include <stdlib.h>

static bool take_rank_count(int option, void *rank_count, struct error *error)
{
    (void)option;
    return arguments_take_count("-n ", MOST_RANKS, rank_count, error);
}

static bool print_places(const struct traffic *traffic, const struct request *request,
                         const char *path, struct error *error)
{
    char *text = file_read(path, 2048 * MEBIBYTE, NULL);
    struct location *locations = text ? (struct location *)srun_pipe_read_numbers(
                                            text, traffic->rank_count * LOCATION_NUMBERS)
                                      : NULL;

    free(text);
    if (!locations)
        return error_unmet(error, "the lama command is of another release than the plugin");

    unsigned *places = pattern_arrange(traffic, request, locations);
    srun_pipe_write_numbers(stdout, places, traffic->rank_count);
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
        (optind == argc || print_places(&traffic, &request, argv[optind], error));

    traffic_clear(&traffic);
    request_clear(&request);
    return ordered;
}
