#include "affinity/report/report.h"

#include "affinity/layout/nics.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"

#include <limits.h>
#include <stdlib.h>

static void note_idle_tokens(struct words *notes, const struct layout *layout,
                             const struct request *request)
{
    for (unsigned i = 0; request->map.spelled_out && i < request->map.length; i++) {
        enum level level = request->map.levels[i];
        enum level outer = layout->coincides_with[level];

        /* `h` is required, and `b` never does anything: neither is news. */
        if (outer == level || level == LEVEL_THREAD || level == LEVEL_BOARD)
            continue;
        outer = outer == LEVEL_BOARD ? LEVEL_NODE : outer;
        words_add_format(notes, "the token %s does nothing here: no %s (%s) has more than one %s",
                         level_token(level), level_noun(outer), level_token(outer),
                         level_noun(level));
    }
}

static void note_unequal_shares(struct words *notes, const struct layout *layout, unsigned role)
{
    int least = INT_MAX;
    int most = 0;

    for (unsigned rank = 0; rank < layout->rank_count; rank++) {
        if (layout->ranks[rank].role != role)
            continue;

        int size = hwloc_bitmap_weight(layout_binding(layout, rank)->cpus);
        least = size < least ? size : least;
        most = size > most ? size : most;
    }
    if (least < most)
        words_add_format(notes,
                         "the shares differ in size, from %d to %d hardware threads. For equal "
                         "ones, give a width with bind, or choose another number of ranks",
                         least, most);
}

/* Ranks take the nearest GPUs even if those are in use, and farther ones are not. */
static void note_idle_gpus(struct words *notes, const struct layout *layout,
                           const struct request *request)
{
    unsigned count = 0;
    unsigned used;

    for (unsigned node = 0; node < layout->node_count; node++)
        count += machine_count_gpus(&layout->machines[node]);
    if (layout_count_used_gpus(layout, &used) && used < count)
        words_add_format(
            notes,
            "%u of the %u GPUs %s idle. Another number of ranks, or the map %s, may use more",
            count - used, count, count - used == 1 ? "is" : "are",
            request->map.kind == MAP_EVEN ? "gpu" : "even");
}

void report_add_notes(struct words *notes, const struct layout *layout,
                      const struct request *request)
{
    note_idle_tokens(notes, layout, request);
    if (request->spare_count &&
        layout->machines->topology->object_counts[request->spare_level] == 0)
        words_add_format(notes, "no core is spare, as %s has no %s", layout->machines->name,
                         level_noun(request->spare_level));
    for (unsigned i = 0; i <= request->role_count; i++)
        if (request_role(request, i)->map.kind == MAP_EVEN && !request_role(request, i)->has_bind)
            note_unequal_shares(notes, layout, i);
    if (request->gpu_count > 1 && !request->part_count)
        note_idle_gpus(notes, layout, request);
}

char *report_describe(place_describer *describe, const struct topology *topology,
                      const struct binding *binding, const struct rank *place)
{
    struct resource_lists lists = {0};
    struct text_builder builder;
    char *description = NULL;

    if ((!binding->memory || (lists.memory = cpulist_format(binding->memory))) &&
        (!place || !place->gpus || (lists.gpus = cpulist_format(place->gpus))) &&
        (!place || !place->nics || (lists.nics = nics_format(&topology->devices, place->nics))) &&
        text_begin(&builder)) {
        bool is_whole = describe(builder.stream, topology, binding->cpus, &lists);

        description = text_end(&builder);
        if (!is_whole) {
            free(description);
            description = NULL;
        }
    }
    free(lists.memory);
    free(lists.gpus);
    free(lists.nics);
    return description;
}

/* The last one that was made for a binding. */
struct description {
    char *text;
    const struct rank *place;
};

bool report_each_rank(const struct report *report, place_describer *describe, rank_writer *write,
                      struct error *error)
{
    const struct layout *layout = report->layout;
    struct description *descriptions = calloc(layout->binding_count, sizeof *descriptions);
    unsigned rank = 0;

    if (!descriptions)
        return error_no_memory(error);
    for (; rank < layout->rank_count; rank++) {
        const struct rank *place = &layout->ranks[rank];
        struct description *known = &descriptions[place->binding];

        if (!known->text || known->place->gpus != place->gpus ||
            known->place->nics != place->nics) {
            free(known->text);
            known->place = place;
            known->text = report_describe(describe, layout->machines[place->node].topology,
                                          layout_binding(layout, rank), place);
        }
        if (!known->text)
            break;
        write(report, rank, known->text);
    }
    for (unsigned i = 0; i < layout->binding_count; i++)
        free(descriptions[i].text);
    free(descriptions);
    return rank == layout->rank_count || error_no_memory(error);
}
