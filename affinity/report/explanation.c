#include "affinity/report/report.h"

#include "affinity/bounds.h"
#include "affinity/layout/capacity.h"
#include "affinity/report/scene.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"

enum {
    MOST_RUNS_TOLD = 8
};

static void explain_order(FILE *stream, const struct request *request)
{
    const struct map *map = &request->map;

    fputs("The map ", stream);
    for (unsigned i = 0; i < map->length; i++)
        fputs(level_token(map->levels[i]), stream);
    fputs(" is these loops:\n", stream);
    for (unsigned depth = 0; depth < map->length; depth++) {
        enum level level = map->levels[map->length - 1 - depth];

        fprintf(stream, "%*sfor each %s (%s)\n", 2 * (int)depth + 2, "", level_noun(level),
                level_token(level));
    }
    fprintf(stream, "%*sbind a rank to %u %s%s\n", 2 * (int)map->length + 2, "",
            request->bind_width, level_noun(request->bind_level), text_plural(request->bind_width));
    if (request->sequential)
        fputs("The ranks are then numbered anew, as the hardware is ordered.\n", stream);
}

static void tell_capacity(FILE *stream, const struct capacity *capacity,
                          const struct request *request)
{
    fprintf(stream, "  %u usable hardware thread%s, of which the binding can start at %u\n",
            capacity->thread_count, text_plural(capacity->thread_count), capacity->position_count);
    for (enum level level = LEVEL_COUNT; level-- > 0;) {
        unsigned count = (unsigned)hwloc_bitmap_weight(capacity->skipped[level]);

        if (count > 0)
            fprintf(stream, "  the limit %u:%s skips %u of those: CPU%s %s\n",
                    request->limits[level], level_token(level), count, text_plural(count),
                    cpulist_quote(capacity->skipped[level]).text);
        else if (request->limits[level])
            fprintf(stream, "  the limit %u:%s skips none the first time round\n",
                    request->limits[level], level_token(level));
    }
    fprintf(stream, "  room for %zu rank%s\n", capacity->room, text_plural(capacity->room));
}

/* Each run of nodes that are alike is told of once. */
static bool explain_room(FILE *stream, const struct request *request,
                         const struct machine *machines, unsigned node_count)
{
    size_t room = 0;

    for (unsigned first = 0, end, runs = 0; first < node_count; first = end) {
        struct capacity capacity;
        bool taken = capacity_measure(&capacity, &machines[first], request);

        for (end = first + 1;
             end < node_count && machine_is_like(&machines[first], &machines[end]);)
            end++;
        if (taken && runs++ < MOST_RUNS_TOLD) {
            fprintf(stream, "%s%s%s:\n", machines[first].name, end - first > 1 ? " to " : "",
                    end - first > 1 ? machines[end - 1].name : "");
            tell_capacity(stream, &capacity, request);
        }
        room += capacity.room * (end - first);
        capacity_clear(&capacity);
        if (!taken)
            return false;
    }
    fprintf(stream, "In all, %s%zu rank%s fit%s.\n", room > MOST_RANKS ? "at least " : "", room,
            text_plural(room), room == 1 ? "s" : "");
    return true;
}

static void explain_gpus(FILE *stream, const struct request *request,
                         const struct machine *machines, unsigned node_count)
{
    size_t count = 0;

    for (unsigned node = 0; node < node_count; node++)
        count += machine_count_gpus(&machines[node]);
    fprintf(stream, "The map gpu gives the ranks to %zu GPU%s, in equal blocks", count,
            text_plural(count));
    if (request->limits[LEVEL_NODE])
        fprintf(stream, " within the %u of each node", request->limits[LEVEL_NODE]);
    if (request->has_bind)
        fprintf(stream,
                ".\nEach rank takes the next %u of the %ss nearest to its GPU, so as many fit as "
                "those last for.\n",
                request->bind_width, level_noun(request->bind_level));
    else
        fputs(".\nThey divide the cores nearest to their GPU, so as many fit as there are such "
              "cores.\n",
              stream);
}

static bool tell_idle_cores(FILE *stream, const struct panel *panel)
{
    hwloc_bitmap_t idle = hwloc_bitmap_alloc();

    if (!idle)
        return false;
    for (unsigned core = 0; core < panel->core_count; core++)
        if (panel->cores[core].is_allowed && panel->cores[core].users.count == 0)
            hwloc_bitmap_set(idle, core);
    fprintf(stream, "%s\n  idle cores: %s\n", panel->title, cpulist_quote(idle).text);
    hwloc_bitmap_free(idle);
    return true;
}

static bool explain_result(FILE *stream, const struct request *request, const struct layout *layout)
{
    struct words notes = {0};
    struct scene scene;
    bool told = scene_make(&scene, layout);

    fprintf(stream, "%u %s placed:\n", layout->rank_count, layout->rank_count == 1 ? "is" : "are");
    for (unsigned i = 0; told && i < scene.panel_count; i++)
        told = tell_idle_cores(stream, &scene.panels[i]);
    report_add_notes(&notes, layout, request);
    for (size_t i = 0; i < notes.count; i++)
        fprintf(stream, "Note that %s.\n", notes.items[i]);
    words_clear(&notes);
    scene_clear(&scene);
    return told;
}

bool report_explain(FILE *stream, const struct request *request, const struct machine *machines,
                    unsigned node_count, const struct layout *layout)
{
    if (request->rankfile) {
        fputs("The rankfile names every rank's CPUs.\n", stream);
    } else if (request->map.by_gpu) {
        explain_gpus(stream, request, machines, node_count);
    } else {
        explain_order(stream, request);
        if (!explain_room(stream, request, machines, node_count))
            return false;
    }
    if (request_reorders(request))
        fputs("The ranks then change places, so that those that talk much are close.\n", stream);
    return !layout || explain_result(stream, request, layout);
}
