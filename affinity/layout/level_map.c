#include "affinity/layout/level_map.h"

#include "affinity/bounds.h"
#include "affinity/layout/cohort.h"
#include "affinity/layout/order.h"
#include "affinity/layout/refusal.h"

#include <stdlib.h>

static bool fill_bindings(struct binding *bindings, const struct cohort *cohort)
{
    const struct selection *selection = &cohort->selection;

    for (unsigned i = 0; i < cohort->groups.count; i++)
        if (!(bindings[i].cpus = hwloc_bitmap_alloc()))
            return false;
    for (unsigned i = 0; i < selection->thread_count; i++) {
        int group = cohort->groups.of_thread[i];

        if (group != NO_GROUP &&
            hwloc_bitmap_set(bindings[group].cpus, selection->threads[i].os_index) != 0)
            return false;
    }
    return true;
}

/* Every group of every cohort becomes a binding. */
static bool make_bindings(struct layout *layout, const struct cohorts *cohorts)
{
    unsigned count = 0;

    for (unsigned i = 0; i < cohorts->count; i++) {
        cohorts->list[i]->first_binding = count;
        count += cohorts->list[i]->groups.count;
    }
    if (!(layout->bindings = calloc(count + 1, sizeof *layout->bindings)))
        return false;
    layout->binding_count = count;
    for (unsigned i = 0; i < cohorts->count; i++)
        if (!fill_bindings(&layout->bindings[cohorts->list[i]->first_binding], cohorts->list[i]))
            return false;
    return true;
}

/* The tokens right of `n` change more slowly than the node. So a pass is a series of rounds, one
 * for each value of those tokens, and in a round every node takes its run of positions that have
 * this value. Marks the runs of the next round; false if the pass is over. */
static bool start_round(const struct cohorts *cohorts, unsigned node_token)
{
    const struct position *earliest = NULL;

    for (unsigned i = 0; i < cohorts->count; i++) {
        struct cohort *cohort = cohorts->list[i];
        const struct position *next = &cohort->pass[cohort->run_end];

        cohort->run_start = cohort->run_end;
        if (cohort->run_end < cohort->pass_length &&
            (!earliest || position_compare(next, earliest, node_token) < 0))
            earliest = next;
    }
    for (unsigned i = 0; earliest && i < cohorts->count; i++) {
        struct cohort *cohort = cohorts->list[i];

        while (cohort->run_end < cohort->pass_length &&
               position_compare(&cohort->pass[cohort->run_end], earliest, node_token) == 0)
            cohort->run_end++;
    }
    return earliest != NULL;
}

static void place_run(struct layout *layout, const struct cohort *cohort, unsigned node,
                      unsigned wanted)
{
    for (unsigned i = cohort->run_start; i < cohort->run_end && layout->rank_count < wanted; i++) {
        unsigned anchor = cohort->pass[i].anchor;
        unsigned binding = cohort->first_binding + (unsigned)cohort->groups.of_thread[anchor];

        layout->ranks[layout->rank_count++] =
            (struct rank){.node = node, .binding = binding, .anchor = anchor};
    }
}

/* Puts a rank on each position of the cohorts' passes, up to `wanted`. False if it placed none. */
static bool place_pass(struct layout *layout, const struct cohorts *cohorts, const struct map *map,
                       unsigned wanted)
{
    unsigned before = layout->rank_count;
    unsigned node_token = 0;

    while (map->levels[node_token] != LEVEL_NODE)
        node_token++;
    for (unsigned i = 0; i < cohorts->count; i++)
        cohorts->list[i]->run_end = 0;
    while (layout->rank_count < wanted && start_round(cohorts, node_token))
        for (unsigned node = 0; node < cohorts->node_count; node++)
            place_run(layout, cohorts->of_node[node], node, wanted);
    return layout->rank_count > before;
}

static void place_within_limits(struct layout *layout, const struct cohorts *cohorts,
                                const struct request *request, unsigned wanted)
{
    do {
        for (unsigned i = 0; i < cohorts->count; i++)
            cohort_apply_limits(cohorts->list[i]);
    } while (place_pass(layout, cohorts, &request->map, wanted) && request_repeats_sweep(request));
}

static void place_beyond_limits(struct layout *layout, const struct cohorts *cohorts,
                                const struct request *request, unsigned wanted)
{
    for (unsigned i = 0; i < cohorts->count; i++)
        cohort_rewind(cohorts->list[i]);
    while (place_pass(layout, cohorts, &request->map, wanted))
        continue;
}

static unsigned count_default_ranks(const struct cohorts *cohorts, const struct request *request)
{
    size_t count = 0;

    for (unsigned node = 0; node < cohorts->node_count; node++) {
        const struct cohort *cohort = cohorts->of_node[node];

        count += request->bind_width > 1 ? cohort->groups.count
                                         : cohort->selection.object_counts[LEVEL_CORE];
    }
    return count > MOST_RANKS ? MOST_RANKS + 1 : (unsigned)count;
}

static enum level find_coinciding_level(const struct cohorts *cohorts, const struct map *map,
                                        enum level level)
{
    enum level enclosing = level;

    for (unsigned i = 0; i < cohorts->count; i++) {
        const struct selection *selection = &cohorts->list[i]->selection;
        const unsigned *counts = selection->topology->object_counts;

        enclosing = selection_enclosing_level(selection, map, level);
        if (counts[level] > counts[enclosing] ||
            selection->object_counts[level] != selection->object_counts[enclosing])
            return level;
    }
    return enclosing;
}

static bool compute(struct layout *layout, const struct cohorts *cohorts,
                    const struct request *request, unsigned rank_count, struct error *error)
{
    unsigned wanted = rank_count ? rank_count : count_default_ranks(cohorts, request);

    if (wanted > MOST_RANKS)
        return error_malformed(error, "a plan is limited to %d ranks", MOST_RANKS);
    if (!make_bindings(layout, cohorts) ||
        !(layout->ranks = calloc(wanted + 1, sizeof *layout->ranks)))
        return error_no_memory(error);
    if (layout->binding_count == 0)
        return refuse_empty_sweep(cohorts, request, error);

    place_within_limits(layout, cohorts, request, wanted);
    if (layout->rank_count < rank_count) {
        if (!request->oversubscribe)
            return refuse_surplus(layout, cohorts, request, rank_count, error);
        place_beyond_limits(layout, cohorts, request, wanted);
    }
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        if (map_names(&request->map, level))
            layout->coincides_with[level] = find_coinciding_level(cohorts, &request->map, level);
    return !request->sequential || order_sequentially(layout) || error_no_memory(error);
}

bool level_map_place(struct layout *layout, const struct request *request, unsigned rank_count,
                     struct error *error)
{
    struct cohorts cohorts;
    bool placed = cohorts_make(&cohorts, layout->machines, layout->node_count, request)
                      ? compute(layout, &cohorts, request, rank_count, error)
                      : error_no_memory(error);

    cohorts_clear(&cohorts);
    return placed;
}
