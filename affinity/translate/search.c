/* Requests are tried in the order of their length. By the locality property, most of them fail on
 * the first node alone, which is quick. The others are tried on a sample of the nodes, in each way
 * of going through those, and only then on all. */
#include "affinity/translate/search.h"

#include "affinity/layout/engine.h"
#include "affinity/translate/fragments.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

/* The kinds of map. Among requests of one length the earlier win. `gpu` does more than choose CPUs.
 */
enum stage {
    STAGE_WORDS,
    STAGE_EVEN,
    STAGE_SPELLED_OUT,
    STAGE_GPU,
    STAGE_COUNT
};

/* A layout on some of its nodes. */
struct excerpt {
    struct machine *machines;
    struct layout *layout;
};

struct search {
    const struct old_job *job;
    struct excerpt first_node;
    struct excerpt sample;
    bool is_sorted;   /* the ranks follow the nodes, and the first node's hardware */
    bool shares_cpus; /* two ranks of the first node do */

    struct fragments filters;
    struct sets remaining;      /* for each filter */
    struct fragments *bindings; /* likewise */
    struct fragments limits;
    struct fragments word_maps;
    struct words inner_maps;

    /* What is being tried. */
    unsigned length;
    enum stage stage;

    bool is_done;
    struct words *found;
};

bool search_is_same(const struct layout *layout, const struct layout *other)
{
    bool is_same = layout->rank_count == other->rank_count;

    for (unsigned rank = 0; is_same && rank < layout->rank_count; rank++)
        is_same = layout->ranks[rank].node == other->ranks[rank].node &&
                  hwloc_bitmap_isequal(layout_binding(layout, rank)->cpus,
                                       layout_binding(other, rank)->cpus);
    return is_same;
}

/* Takes the first `run_length` nodes of each run of like ones, up to `most` nodes in all. */
static bool make_excerpt(struct excerpt *excerpt, const struct layout *whole, unsigned run_length,
                         unsigned most)
{
    unsigned *counts = layout_count_per_node(whole);
    unsigned *places = calloc(whole->node_count, sizeof *places); /* from 1 */
    unsigned taken = 0;
    bool made = (excerpt->machines = calloc(most, sizeof *excerpt->machines)) && counts && places;

    for (unsigned node = 0, in_run = 0; made && node < whole->node_count && taken < most; node++) {
        if (node > 0 && (counts[node] != counts[node - 1] ||
                         !machine_is_like(&whole->machines[node], &whole->machines[node - 1])))
            in_run = 0;
        if (in_run++ < run_length) {
            excerpt->machines[taken] = whole->machines[node];
            places[node] = ++taken;
        }
    }
    made = made && (excerpt->layout = layout_create_empty(excerpt->machines, taken)) &&
           layout_make_room(excerpt->layout, whole->rank_count);
    for (unsigned rank = 0; made && rank < whole->rank_count; rank++) {
        unsigned place = places[whole->ranks[rank].node];
        hwloc_bitmap_t cpus = place ? layout_add_rank(excerpt->layout, place - 1) : NULL;

        made = !place || (cpus && hwloc_bitmap_copy(cpus, layout_binding(whole, rank)->cpus) == 0);
    }
    free(counts);
    free(places);
    return made;
}

/* `cpus_per_task` is the width that a job's -c would make the default. `gpus` may be NULL. */
static bool gives(const struct options *options, unsigned cpus_per_task, hwloc_bitmap_t *gpus,
                  const struct layout *wanted)
{
    struct request request;
    struct error ignored;

    if (!options_parse(options, "", &request, &ignored))
        return false;
    request_add_terms(&request, (struct launcher_terms){.cpus_per_task = cpus_per_task});

    struct node_tasks tasks = {wanted->rank_count, NULL, gpus};
    struct layout *layout =
        gpus ? layout_create_on_node(&request, wanted->machines, &tasks, &ignored)
             : layout_create(&request, wanted->machines, wanted->node_count, wanted->rank_count,
                             &ignored);
    bool is_same = layout && search_is_same(layout, wanted);

    layout_destroy(layout);
    request_clear(&request);
    return is_same;
}

static void try_on_all_nodes(struct search *search, const struct options *options)
{
    const struct old_job *job = search->job;

    if (search->is_done || !gives(options, 0, NULL, search->sample.layout) ||
        !gives(options, 0, NULL, job->layout) ||
        (job->cpus_per_task && !gives(options, job->cpus_per_task, NULL, job->layout)))
        return;
    search->is_done = true;
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (options->values[id] && option_definitions[id].argument)
            words_add_format(search->found, "--lama-%s=%s", option_definitions[id].name,
                             options->values[id]);
        else if (options->values[id])
            words_add_format(search->found, "--lama-%s", option_definitions[id].name);
    if (search->length == 0)
        words_add(search->found, "--lama-map=core");
}

static bool is_promising(const struct search *search, const struct fragment *fragment)
{
    return !search->is_done && fragment->length == search->length &&
           gives(&fragment->options, 0, NULL, search->first_node.layout);
}

static void try_request(struct search *search, struct fragment fragment)
{
    if (is_promising(search, &fragment))
        try_on_all_nodes(search, &fragment.options);
}

/* Puts the node before the token at `place` of an inner map, and leaves the blanks out. */
static void insert_node(char *map, const char *inner, const char *place)
{
    for (;; inner++) {
        if (inner == place)
            *map++ = 'n';
        if (*inner != ' ')
            *map++ = *inner;
        if (!*inner)
            return;
    }
}

static void try_inner_map(struct search *search, struct fragment fragment, const char *inner)
{
    const char *end = strchr(inner, '\0');
    char map[32];

    insert_node(map, inner, end);
    fragment = fragment_with(fragment, OPTION_MAP, map);
    if (!is_promising(search, &fragment))
        return;
    for (size_t place = strlen(inner) + 1; place-- > 0;) {
        if (place == 0 || !inner[place] || inner[place - 1] == ' ') {
            insert_node(map, inner, inner + place);
            try_on_all_nodes(search, &fragment.options);
        }
    }
}

static void try_level_maps(struct search *search, struct fragment fragment)
{
    if (search->stage == STAGE_SPELLED_OUT) {
        for (size_t i = 0; fragment.length + 1 == search->length && i < search->inner_maps.count;
             i++)
            try_inner_map(search, fragment, search->inner_maps.items[i]);
        return;
    }
    for (unsigned i = 0; i < search->word_maps.count; i++)
        try_request(search, fragment_join(fragment, &search->word_maps.items[i]));
}

/* Where Slurm's options choose each task's GPU, that map follows them. */
static bool suits_named_gpus(const struct search *search, const struct options *options)
{
    const struct old_job *job = search->job;
    const struct layout *wanted = search->first_node.layout;

    if (job->gpus.count == 0)
        return !job->slurm_binds_gpus || wanted->rank_count == machine_count_gpus(wanted->machines);

    hwloc_bitmap_t *gpus = calloc(wanted->rank_count, sizeof(hwloc_bitmap_t));
    bool suits = gpus != NULL;

    for (unsigned rank = 0; suits && rank < wanted->rank_count; rank++) {
        gpus[rank] = job->gpus.items[rank % job->gpus.count];
        suits = hwloc_bitmap_last(gpus[rank]) < (int)machine_count_gpus(wanted->machines);
    }
    suits = suits && gives(options, 0, gpus, wanted);
    free(gpus);
    return suits;
}

static bool starts_at_first_cpu(const struct layout *layout, hwloc_const_bitmap_t remaining)
{
    const struct hardware_thread *thread = layout->machines->topology->threads;

    while (!hwloc_bitmap_isset(remaining, thread->os_index))
        thread++;
    return hwloc_bitmap_isset(layout_binding(layout, 0)->cpus, thread->os_index);
}

/* `fragment` has all but a map, an order and `oversubscribe`. Its filter leaves `remaining`. */
static void try_maps(struct search *search, struct fragment fragment,
                     hwloc_const_bitmap_t remaining)
{
    const struct layout *wanted = search->first_node.layout;

    if (search->stage == STAGE_EVEN) {
        try_request(search, fragment_with(fragment, OPTION_MAP, "even"));
    } else if (search->stage == STAGE_GPU) {
        fragment = fragment_with(fragment, OPTION_MAP, "gpu");
        if (is_promising(search, &fragment) && suits_named_gpus(search, &fragment.options))
            try_on_all_nodes(search, &fragment.options);
    } else if (starts_at_first_cpu(wanted, remaining) &&
               (fragment.options.values[OPTION_BIND] ||
                topology_count_objects(wanted->machines->topology, LEVEL_CORE,
                                       layout_binding(wanted, 0)->cpus) == 1)) {
        try_level_maps(search, fragment);
        if (search->is_sorted)
            try_level_maps(search, fragment_with(fragment, OPTION_ORDER, "sequential"));
        if (search->shares_cpus)
            try_level_maps(search, fragment_with(fragment, OPTION_OVERSUBSCRIBE, "yes"));
    }
}

static void try_combinations(struct search *search)
{
    for (unsigned filter = 0; filter < search->filters.count; filter++) {
        for (unsigned binding = 0; binding < search->bindings[filter].count; binding++) {
            struct fragment bound = fragment_join(search->filters.items[filter],
                                                  &search->bindings[filter].items[binding]);

            for (unsigned limit = 0; limit < search->limits.count; limit++)
                try_maps(search, fragment_join(bound, &search->limits.items[limit]),
                         search->remaining.items[filter]);
        }
    }
}

static void inspect_ranks(struct search *search)
{
    const struct layout *whole = search->job->layout;
    const struct layout *layout = search->first_node.layout;
    const struct topology *topology = layout->machines->topology;
    unsigned last_row = 0;

    search->is_sorted = true;
    for (unsigned rank = 1; rank < whole->rank_count; rank++)
        search->is_sorted &= whole->ranks[rank].node >= whole->ranks[rank - 1].node;
    for (unsigned rank = 0; rank < layout->rank_count; rank++) {
        hwloc_const_bitmap_t cpus = layout_binding(layout, rank)->cpus;
        unsigned row = 0;

        while (!hwloc_bitmap_isset(cpus, topology->threads[row].os_index))
            row++;
        search->is_sorted &= row >= last_row;
        last_row = row;
        for (unsigned earlier = 0; earlier < rank && !search->shares_cpus; earlier++)
            search->shares_cpus =
                hwloc_bitmap_intersects(cpus, layout_binding(layout, earlier)->cpus);
    }
}

static bool prepare(struct search *search, struct error *error)
{
    const struct layout *whole = search->job->layout;

    if (!make_excerpt(&search->first_node, whole, 1, 1) ||
        !make_excerpt(&search->sample, whole, 2, whole->node_count))
        return error_no_memory(error);
    inspect_ranks(search);

    const struct layout *first = search->first_node.layout;
    bool prepared =
        fragments_list_filters(&search->filters, &search->remaining, whole, error) &&
        fragments_list_limits(&search->limits, first, whole->node_count, error) &&
        fragments_list_word_maps(&search->word_maps, first->machines->topology, whole->node_count,
                                 error) &&
        fragments_list_inner_maps(&search->inner_maps, first->machines->topology, error) &&
        ((search->bindings = calloc(search->filters.count + 1, sizeof *search->bindings)) ||
         error_no_memory(error));

    for (unsigned i = 0; prepared && i < search->filters.count; i++)
        prepared =
            fragments_list_bindings(&search->bindings[i], first, search->remaining.items[i], error);
    return prepared;
}

static void clear(struct search *search)
{
    layout_destroy(search->first_node.layout);
    layout_destroy(search->sample.layout);
    free(search->first_node.machines);
    free(search->sample.machines);
    for (unsigned i = 0; search->bindings && i < search->filters.count; i++)
        fragments_clear(&search->bindings[i]);
    free(search->bindings);
    fragments_clear(&search->filters);
    fragments_clear(&search->limits);
    fragments_clear(&search->word_maps);
    sets_clear(&search->remaining);
    words_clear(&search->inner_maps);
}

bool search_request(struct words *found, const struct old_job *job, struct error *error)
{
    enum {
        MOST_BESIDE_FILTER = 6
    }; /* a map, a binding, three limits, and an order or a flag */
    struct search search = {.job = job, .found = found};
    bool prepared = prepare(&search, error);
    unsigned longest_filter = 0;

    for (unsigned i = 0; i < search.filters.count; i++)
        if (search.filters.items[i].length > longest_filter)
            longest_filter = search.filters.items[i].length;
    for (; prepared && search.length <= longest_filter + MOST_BESIDE_FILTER && !search.is_done;
         search.length++)
        for (search.stage = 0; search.stage < STAGE_COUNT; search.stage++)
            try_combinations(&search);
    clear(&search);
    return prepared && (!found->incomplete || error_no_memory(error));
}
