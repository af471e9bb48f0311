#include "affinity/report/report.h"

#include "affinity/bounds.h"
#include "affinity/layout/capacity.h"
#include "affinity/layout/leftover.h"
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

static void explain_shares(FILE *stream, const struct request *request)
{
    if (request->limits[LEVEL_NODE])
        fprintf(stream, "The map even gives each node %u ranks, in order.\n",
                request->limits[LEVEL_NODE]);
    else
        fputs("The map even deals the ranks to the nodes in blocks, by their numbers of cores.\n",
              stream);
    fputs("A node's ranks are dealt to its largest objects in the same way, and so on inwards.\n"
          "Where there are more objects than ranks, each rank takes a run of whole ones.\n",
          stream);
    if (request->has_bind)
        fprintf(stream, "A rank keeps only the first %u of the %ss in its share.\n",
                request->bind_width, level_noun(request->bind_level));
}

/* `machine` is the first node, after the part has been cut from it. */
static void explain_cpus(FILE *stream, const struct request *request, const struct machine *machine)
{
    if (request->spare_count)
        fprintf(stream, "The first %u core%s of each %s %s spare.\n", request->spare_count,
                text_plural(request->spare_count), level_noun(request->spare_level),
                request->spare_count == 1 ? "is" : "are");
    if (request->part_count)
        fprintf(stream,
                "Part %u of %u has CPUs %s of %s, and only the devices that go with them.\n",
                request->part, request->part_count, cpulist_quote(machine->allowed_cpus).text,
                machine->name);
}

static void explain_devices(FILE *stream, unsigned count, const char *noun)
{
    if (count == ALL_DEVICES)
        fprintf(stream, "A node's ranks each take an equal number of its %ss, and at least one.\n",
                noun);
    else if (count > 1)
        fprintf(stream, "Each rank has %u %ss.\n", count, noun);
    if (count > 1)
        fputs("They choose in rank order, each time the least used of the nearest.\n", stream);
}

/* How much room a role has depends on the layout of those before it, so only the first is told. */
static bool explain_role(FILE *stream, const struct request *request,
                         const struct machine *machines, unsigned node_count, bool is_first)
{
    struct leftover leftover;
    struct error ignored;
    bool has_part = leftover_make(&leftover, machines, node_count, request, NULL, 0, &ignored);
    bool told = true;

    if (has_part)
        explain_cpus(stream, request, leftover.machines);
    if (request->map.kind == MAP_EVEN) {
        explain_shares(stream, request);
    } else if (request->map.kind == MAP_GPU) {
        explain_gpus(stream, request, has_part ? leftover.machines : machines, node_count);
    } else {
        explain_order(stream, request);
        told = !is_first || !has_part ||
               explain_room(stream, &leftover.request, leftover.machines, node_count);
    }
    leftover_clear(&leftover);
    explain_devices(stream, request->gpu_count, "GPU");
    explain_devices(stream, request->nic_count, "NIC");
    return told;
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
    bool told = scene_make(&scene, layout, NULL);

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
    if (request->rankfile)
        fputs("The rankfile names every rank's CPUs.\n", stream);
    for (unsigned i = 0; !request->rankfile && i <= request->role_count; i++) {
        const struct request *role = request_role(request, i);

        if (role->ranks)
            fprintf(stream, "The role of %s is placed %s:\n", cpulist_quote(role->ranks).text,
                    i == 0 ? "first" : "next, on the cores that are left");
        else if (i > 0)
            fputs("The ranks of no role are placed last, on the cores that are left:\n", stream);
        if (!explain_role(stream, role, machines, node_count, i == 0))
            return false;
    }
    if (request->torch && request_wants_gpus(request))
        fputs("Under torch a rank sees all GPUs, and LOCAL_RANK is the number of its own.\n",
              stream);
    if (request_reorders(request))
        fputs("The ranks then change places, so that those that talk much are close.\n", stream);
    return !layout || explain_result(stream, request, layout);
}
