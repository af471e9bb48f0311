#include "affinity/layout/gpu_cores.h"

#include "affinity/layout/gpu_pools.h"
#include "common/text.h"

#include <stdlib.h>

enum {
    ANY_DOMAIN = -1
};

/* A core, or an object of the bind level. */
struct unit {
    hwloc_bitmap_t cpus;
    int domain; /* the NUMA domain of its first thread */
    bool is_taken;
};

struct division {
    const struct machine *machine;
    const struct request *request;
    struct selection selection;
    struct unit *units;
    struct pools pools;
};

static bool list_units(struct division *division)
{
    const struct selection *selection = &division->selection;
    enum level level = division->request->bind_level;

    for (unsigned i = 0; i < selection->thread_count; i++) {
        const int *objects = selection->threads[i].objects;
        struct unit *unit = &division->units[objects[level]];

        if (!unit->cpus)
            *unit = (struct unit){hwloc_bitmap_alloc(), objects[LEVEL_NUMA],
                                  objects[level] == selection->anonymous[level]};
        if (!unit->cpus || hwloc_bitmap_set(unit->cpus, selection->threads[i].os_index) != 0)
            return false;
    }
    return true;
}

/* The units within a pool's reach, counted so that its own come first. */
static struct unit *find_unit(const struct division *division, const struct pool *pool,
                              unsigned index)
{
    if (index < pool->units.count)
        return &division->units[pool->units.first + index];

    unsigned other = pool->reach.first + index - pool->units.count;
    return &division->units[other < pool->units.first ? other : other + pool->units.count];
}

static bool is_free_in(const struct unit *unit, int domain)
{
    return !unit->is_taken && (domain == ANY_DOMAIN || unit->domain == domain);
}

static unsigned count_free(const struct division *division, const struct pool *pool, int domain)
{
    unsigned count = 0;

    for (unsigned i = 0; i < pool->reach.count; i++)
        count += is_free_in(find_unit(division, pool, i), domain);
    return count;
}

/* Whether the pool's ranks can all have shares that lie within one NUMA domain. */
static bool fits_in_domains(const struct division *division, const struct pool *pool)
{
    unsigned shares = 0;

    for (unsigned domain = 0; domain < division->selection.object_counts[LEVEL_NUMA]; domain++)
        shares += count_free(division, pool, (int)domain) / pool->width;
    return shares >= pool->rank_count;
}

static int find_domain_with_room(const struct division *division, const struct pool *pool)
{
    for (unsigned i = 0; i < pool->reach.count; i++) {
        const struct unit *unit = find_unit(division, pool, i);

        if (!unit->is_taken && count_free(division, pool, unit->domain) >= pool->width)
            return unit->domain;
    }
    return ANY_DOMAIN;
}

static bool refuse_pool(const struct division *division, const struct pool *pool,
                        struct error *error)
{
    enum level level = division->request->bind_level;
    unsigned sharers = pools_count_ranks(&division->pools, pool->units);
    unsigned anonymous = (unsigned)division->selection.anonymous[level];
    unsigned usable = pool->units.count - (anonymous - pool->units.first < pool->units.count);

    error_unmet(error,
                "%smap=gpu: %u rank%s of %u %s%s cannot share the %u that %s nearest to GPU "
                "%u of %s. Ask for more cores or GPUs, or for fewer ranks%s",
                division->request->prefix, sharers, text_plural(sharers), pool->width,
                level_noun(level), text_plural(pool->width), usable, usable == 1 ? "is" : "are",
                pool->gpu, text_quote(division->machine->name).text,
                pool->width > 1 ? " or a narrower binding" : "");
    return error_for_room(error);
}

static bool take_share(hwloc_bitmap_t cpus, const struct division *division,
                       const struct pool *pool, int domain, struct error *error)
{
    unsigned taken = 0;

    for (unsigned i = 0; i < pool->reach.count && taken < pool->width; i++) {
        struct unit *unit = find_unit(division, pool, i);

        if (!is_free_in(unit, domain))
            continue;
        if (hwloc_bitmap_or(cpus, cpus, unit->cpus) != 0)
            return error_no_memory(error);
        unit->is_taken = !pool_is_shared(pool, division->request->bind_level);
        taken++;
    }
    return taken == pool->width || refuse_pool(division, pool, error);
}

static bool serve_pool(struct layout *layout, unsigned first_rank, const struct division *division,
                       const struct pool *pool, struct error *error)
{
    bool keeps_to_domains = fits_in_domains(division, pool);

    for (unsigned rank = first_rank; rank < layout->rank_count; rank++)
        if (division->pools.of_gpu[hwloc_bitmap_first(layout->ranks[rank].gpus)] == pool &&
            !take_share(layout_binding(layout, rank)->cpus, division, pool,
                        keeps_to_domains ? find_domain_with_room(division, pool) : ANY_DOMAIN,
                        error))
            return false;
    return true;
}

static bool divide(struct layout *layout, const struct division *division, unsigned node,
                   const unsigned *gpus, unsigned rank_count, struct error *error)
{
    unsigned first_rank = layout->rank_count;
    hwloc_bitmap_t own = hwloc_bitmap_alloc();
    bool added = own != NULL;

    for (unsigned i = 0; added && i < rank_count; i++)
        added = layout_add_rank(layout, node) && hwloc_bitmap_only(own, gpus[i]) == 0 &&
                layout_keep_devices(layout, own, &layout->ranks[first_rank + i].gpus);
    hwloc_bitmap_free(own);
    if (!added)
        return error_no_memory(error);
    for (unsigned i = 0; i < division->pools.count; i++)
        if (!serve_pool(layout, first_rank, division, &division->pools.list[i], error))
            return false;
    return true;
}

bool gpu_cores_divide(struct layout *layout, unsigned node, const unsigned *gpus,
                      unsigned rank_count, const struct request *request, struct error *error)
{
    const struct machine *machine = &layout->machines[node];
    struct division division = {
        .machine = machine,
        .request = request,
        .units = calloc(machine->topology->thread_count, sizeof *division.units),
    };
    bool is_ready =
        division.units && selection_make(&division.selection, machine, request) &&
        list_units(&division) &&
        pools_make(&division.pools, machine, &division.selection, request, gpus, rank_count);
    bool divided = is_ready ? divide(layout, &division, node, gpus, rank_count, error)
                            : error_no_memory(error);

    for (unsigned i = 0; division.units && i < machine->topology->thread_count; i++)
        hwloc_bitmap_free(division.units[i].cpus);
    pools_clear(&division.pools);
    selection_clear(&division.selection);
    free(division.units);
    return divided;
}
