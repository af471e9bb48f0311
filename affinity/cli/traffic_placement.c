#include "affinity/cli/traffic_placement.h"

#include "affinity/bounds.h"
#include "affinity/cli/switch_source.h"
#include "affinity/layout/engine.h"
#include "affinity/traffic/allocate.h"
#include "affinity/traffic/pattern.h"
#include "common/text.h"

#include <string.h>

/* Without a word of the nodes, a job is taken to have so many ranks on each, but at least so many.
 */
enum {
    GUESSED_NODE_SIZE = 64,
    GUESSED_NODE_COUNT = 4
};

bool placement_from_request(struct placement *placement, struct nodes *nodes,
                            const struct options *options, struct request *request,
                            struct error *error)
{
    unsigned *count = &placement->rank_count;
    struct layout *layout =
        nodes_load_for_step(nodes, options, request, count, false, error) &&
                nodes_load_switches(nodes, error)
            ? pattern_place(request, nodes->machines, nodes->count, &nodes->switches, *count, error)
            : NULL;

    nodes_print_notes(nodes);
    if (!layout)
        return false;
    placement->basis = BASIS_REQUEST;
    placement->locations = allocated(locations_make(layout));
    placement->node_count = layout->node_count;
    layout_destroy(layout);
    return true;
}

struct placement placement_spread(const struct placement *packed, const struct nodes *nodes)
{
    struct placement placement = *packed;
    struct request request;
    struct error error;

    if (!options_parse(&(struct options){.values[OPTION_MAP] = "even"}, "", &request, &error))
        allocated(NULL);

    struct layout *layout =
        layout_create(&request, nodes->machines, nodes->count, packed->rank_count, &error);
    if (layout) {
        placement.basis = BASIS_SPREAD;
        placement.locations = allocated(locations_make(layout));
    }
    layout_destroy(layout);
    request_clear(&request);
    return placement;
}

static int compare_names(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

/* The nodes are numbered as in a host list, which is the order of an allocation. */
static void place_as_recorded(struct placement *placement, struct words *names, char **of_rank)
{
    char **sorted = allocate(placement->rank_count, sizeof *sorted);
    size_t count = 0;

    memcpy(sorted, of_rank, placement->rank_count * sizeof *sorted);
    qsort(sorted, placement->rank_count, sizeof *sorted, compare_names);
    for (unsigned i = 0; i < placement->rank_count; i++)
        if (count == 0 || strcmp(sorted[i], sorted[count - 1]) != 0)
            words_add(names, sorted[count++] = sorted[i]);
    for (unsigned rank = 0; rank < placement->rank_count; rank++) {
        char **found = bsearch(&of_rank[rank], sorted, count, sizeof *sorted, compare_names);

        placement->locations[rank].objects[0] = (unsigned)(found - sorted) + 1;
    }
    free(sorted);
}

static void place_in_blocks(struct placement *placement, struct words *names)
{
    unsigned size = divide_up(placement->rank_count, GUESSED_NODE_COUNT);

    size = size > GUESSED_NODE_SIZE ? GUESSED_NODE_SIZE : size > 1 ? size : 2;
    for (unsigned rank = 0; rank < placement->rank_count; rank++) {
        if (rank % size == 0)
            words_add_format(names, "node%u", rank / size);
        placement->locations[rank].objects[0] = rank / size + 1;
    }
}

static bool names_every_node(const struct records *records, unsigned rank_count)
{
    for (unsigned rank = 0; rank < rank_count; rank++)
        if (rank >= records->named_ranks || !records->nodes[rank])
            return false;
    return true;
}

bool placement_from_records(struct placement *placement, struct nodes *nodes,
                            const struct records *records, struct error *error)
{
    placement->locations = allocate(placement->rank_count, sizeof *placement->locations);
    placement->basis =
        names_every_node(records, placement->rank_count) ? BASIS_RECORDING : BASIS_GUESS;
    if (placement->basis == BASIS_RECORDING)
        place_as_recorded(placement, &nodes->names, records->nodes);
    else
        place_in_blocks(placement, &nodes->names);
    placement->node_count = (unsigned)nodes->names.count;
    return (!nodes->names.incomplete || error_no_memory(error)) &&
           nodes_load_switches(nodes, error);
}

static unsigned count_most_on_a_node(const struct placement *placement)
{
    unsigned *counts = allocate(placement->node_count, sizeof *counts);
    unsigned most = 0;

    for (unsigned rank = 0; rank < placement->rank_count; rank++) {
        unsigned count = ++counts[location_node(&placement->locations[rank])];

        most = count > most ? count : most;
    }
    free(counts);
    return most;
}

/* A shell reads it back as one word, and a terminal shows it harmlessly. */
static void write_word(FILE *stream, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_=+:,./@%";

    fputc(' ', stream);
    if (!word[strspn(word, plain)]) {
        fputs(word, stream);
        return;
    }
    fputs("$'", stream);
    for (const unsigned char *byte = (const unsigned char *)word; *byte; byte++)
        fprintf(stream, *byte < ' ' || *byte > '~' || strchr("'\\!", *byte) ? "\\%03o" : "%c",
                *byte);
    fputc('\'', stream);
}

char *placement_make_command(const struct placement *placement, struct options options,
                             const char *path)
{
    struct words words = {0};
    struct text_builder builder;

    options.values[OPTION_GRID] = options.values[OPTION_RANKFILE] = NULL;
    options.values[OPTION_ROLES] = options.values[OPTION_TRAFFIC] = NULL;
    words_add_format(&words, "-N%u", placement->node_count);
    words_add_format(&words, "-n%u", placement->rank_count);
    if (!options_choose_cpus(&options))
        words_add_format(&words, "--ntasks-per-node=%u", count_most_on_a_node(placement));
    options.values[OPTION_TRAFFIC] = path;
    options_spell_for_srun(&options, &words);
    if (!text_begin(&builder))
        allocated(NULL);
    fputs("srun", builder.stream);
    for (size_t i = 0; i < words.count; i++)
        write_word(builder.stream, words.items[i]);
    fputs(" PROGRAM", builder.stream);
    words_clear(&words);
    return allocated(text_end(&builder));
}
