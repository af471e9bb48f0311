/* The units that ranks take are cores, or objects of the bind level. A GPU's pool is the units that
 * are nearest to it. Pools come from a tree, so two of them are nested or have nothing in common.
 */
#include "affinity/layout/gpu_cores.h"

#include "affinity/layout/selection.h"
#include "common/text.h"

#include <stdlib.h>

struct pool {
    unsigned gpu;
    unsigned first_rank; /* in the layout */
    unsigned rank_count;
    unsigned first_unit;
    unsigned unit_count;
};

struct unit {
    hwloc_bitmap_t cpus;
    bool is_taken;
};

struct division {
    const struct machine *machine;
    const struct request *request;
    struct selection selection;
    enum level level;
    struct unit *units;
    struct pool *pools;
    unsigned pool_count;
};

static bool list_units(struct division *division)
{
    const struct selection *selection = &division->selection;

    for (unsigned i = 0; i < selection->thread_count; i++) {
        int object = selection->threads[i].objects[division->level];
        struct unit *unit = &division->units[object];

        unit->is_taken = object == selection->anonymous[division->level];
        if ((!unit->cpus && !(unit->cpus = hwloc_bitmap_alloc())) ||
            hwloc_bitmap_set(unit->cpus, selection->threads[i].os_index) != 0)
            return false;
    }
    return true;
}

/* The selection's rows are some of the topology's, in the same order. */
static void find_units_in(const struct division *division, struct span span, struct pool *pool)
{
    const struct selection *selection = &division->selection;
    unsigned selected = 0;
    unsigned end = 0;

    for (unsigned row = 0; row < span.first + span.count && selected < selection->thread_count;
         row++) {
        const struct hardware_thread *thread = &selection->threads[selected];
        unsigned unit = (unsigned)thread->objects[division->level];

        if (thread->os_index != selection->topology->threads[row].os_index)
            continue;
        selected++;
        if (row < span.first)
            continue;
        pool->first_unit = end == 0 || unit < pool->first_unit ? unit : pool->first_unit;
        end = unit >= end ? unit + 1 : end;
    }
    pool->unit_count = end - pool->first_unit;
}

static int compare_pools(const void *left_pointer, const void *right_pointer)
{
    const struct pool *left = left_pointer;
    const struct pool *right = right_pointer;

    return left->unit_count != right->unit_count ? (int)left->unit_count - (int)right->unit_count
                                                 : (int)left->gpu - (int)right->gpu;
}

/* Those of the GPUs that have ranks. The smallest come first, as their ranks have no other choice.
 */
static void list_pools(struct division *division, unsigned first_rank, unsigned rank_count)
{
    unsigned gpu_count = machine_count_gpus(division->machine);

    for (unsigned gpu = 0; gpu < gpu_count && gpu < rank_count; gpu++) {
        const struct device *device = machine_find_gpu(division->machine, gpu);
        struct pool *pool = &division->pools[division->pool_count++];

        pool->gpu = gpu;
        pool->first_rank = first_rank;
        pool->rank_count = rank_count / gpu_count + (gpu < rank_count % gpu_count);
        first_rank += pool->rank_count;
        for (unsigned i = 0; i < device->surrounding_count && pool->unit_count == 0; i++)
            find_units_in(division, device->surroundings[i], pool);
    }
    qsort(division->pools, division->pool_count, sizeof *division->pools, compare_pools);
}

static bool holds(const struct pool *outer, const struct pool *inner)
{
    return inner->first_unit >= outer->first_unit &&
           inner->first_unit + inner->unit_count <= outer->first_unit + outer->unit_count;
}

static unsigned count_sharers(const struct division *division, const struct pool *pool)
{
    unsigned count = pool->rank_count;

    for (const struct pool *other = division->pools; other < division->pools + division->pool_count;
         other++)
        count += other != pool && holds(pool, other) ? other->rank_count : 0;
    return count;
}

/* An equal share of its own pool, and of every pool around that. */
static unsigned choose_width(const struct division *division, const struct pool *pool)
{
    unsigned width = pool->unit_count;

    if (division->request->has_bind)
        return division->request->bind_width;
    for (const struct pool *outer = pool; outer < division->pools + division->pool_count; outer++) {
        unsigned share =
            holds(outer, pool) ? outer->unit_count / count_sharers(division, outer) : width;

        width = share < width ? share : width;
    }
    return width > 0 ? width : 1;
}

static bool refuse_pool(const struct division *division, const struct pool *pool, unsigned width,
                        struct error *error)
{
    const char *noun = level_noun(division->level);
    unsigned sharers = count_sharers(division, pool);
    unsigned anonymous = (unsigned)division->selection.anonymous[division->level];
    unsigned usable = pool->unit_count - (anonymous - pool->first_unit < pool->unit_count);

    error_unmet(error,
                "%smap=gpu: %u rank%s of %u %s%s cannot share the %u that %s nearest to GPU "
                "%u of %s. Ask for more cores or GPUs, or for fewer ranks%s",
                division->request->prefix, sharers, text_plural(sharers), width, noun,
                text_plural(width), usable, usable == 1 ? "is" : "are", pool->gpu,
                text_quote(division->machine->name).text,
                width > 1 ? " or a narrower binding" : "");
    return error_for_room(error);
}

static bool serve_pool(struct layout *layout, const struct division *division,
                       const struct pool *pool, struct error *error)
{
    unsigned width = choose_width(division, pool);
    struct unit *unit = &division->units[pool->first_unit];
    const struct unit *end = unit + pool->unit_count;
    /* A socket, say, that is around all of the pool. */
    bool is_shared = pool->unit_count == 1 && width == 1 && division->level <= LEVEL_L3;

    for (unsigned rank = pool->first_rank; rank < pool->first_rank + pool->rank_count; rank++) {
        hwloc_bitmap_t cpus = layout->bindings[layout->ranks[rank].binding].cpus;

        layout->ranks[rank].gpu = (short)pool->gpu;
        for (unsigned taken = 0; taken < width; taken++) {
            while (unit < end && unit->is_taken)
                unit++;
            if (unit == end)
                return refuse_pool(division, pool, width, error);
            if (hwloc_bitmap_or(cpus, cpus, unit->cpus) != 0)
                return error_no_memory(error);
            unit->is_taken = !is_shared;
        }
    }
    return true;
}

static bool divide(struct layout *layout, struct division *division, unsigned node,
                   unsigned rank_count, struct error *error)
{
    list_pools(division, layout->rank_count, rank_count);
    for (unsigned i = 0; i < rank_count; i++)
        if (!layout_add_rank(layout, node))
            return error_no_memory(error);
    for (unsigned i = 0; i < division->pool_count; i++)
        if (!serve_pool(layout, division, &division->pools[i], error))
            return false;
    return true;
}

bool gpu_cores_divide(struct layout *layout, unsigned node, unsigned rank_count,
                      const struct request *request, struct error *error)
{
    const struct machine *machine = &layout->machines[node];
    struct division division = {
        .machine = machine,
        .request = request,
        .level = request->bind_level,
        .units = calloc(machine->topology->thread_count, sizeof *division.units),
        .pools = calloc(machine->topology->devices.count, sizeof *division.pools),
    };
    bool divided = division.units && division.pools &&
                           selection_make(&division.selection, machine, request) &&
                           list_units(&division)
                       ? divide(layout, &division, node, rank_count, error)
                       : error_no_memory(error);

    for (unsigned i = 0; division.units && i < machine->topology->thread_count; i++)
        hwloc_bitmap_free(division.units[i].cpus);
    selection_clear(&division.selection);
    free(division.units);
    free(division.pools);
    return divided;
}
