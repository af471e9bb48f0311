#include "affinity/layout/gpu_pools.h"

#include <stdlib.h>

/* The units that have a thread in these rows of the topology. The selection's rows are some of the
 * topology's, in the same order. */
static struct span find_units(const struct selection *selection, enum level level, struct span rows)
{
    unsigned selected = 0;
    unsigned first = 0;
    unsigned end = 0;

    for (unsigned row = 0; row < rows.first + rows.count && selected < selection->thread_count;
         row++) {
        const struct hardware_thread *thread = &selection->threads[selected];
        unsigned unit = (unsigned)thread->objects[level];

        if (thread->os_index != selection->topology->threads[row].os_index)
            continue;
        selected++;
        if (row < rows.first)
            continue;
        first = end == 0 || unit < first ? unit : first;
        end = unit >= end ? unit + 1 : end;
    }
    return (struct span){first, end - first};
}

static struct span find_nearest_units(const struct selection *selection, enum level level,
                                      const struct device *gpu)
{
    struct span units = {0};

    for (unsigned i = 0; i < gpu->surrounding_count && units.count == 0; i++)
        units = find_units(selection, level, gpu->surroundings[i]);
    return units;
}

static struct pool *find_pool(const struct pools *pools, struct span units)
{
    for (struct pool *pool = pools->list; pool < pools->list + pools->count; pool++)
        if (pool->units.first == units.first && pool->units.count == units.count)
            return pool;
    return NULL;
}

static int compare_pools(const void *left_pointer, const void *right_pointer)
{
    const struct pool *left = left_pointer;
    const struct pool *right = right_pointer;

    return left->units.count != right->units.count
               ? (int)left->units.count - (int)right->units.count
               : (int)left->units.first - (int)right->units.first;
}

unsigned pools_count_ranks(const struct pools *pools, struct span units)
{
    unsigned count = 0;

    for (const struct pool *pool = pools->list; pool < pools->list + pools->count; pool++)
        count += span_holds(units, pool->units) ? pool->rank_count : 0;
    return count;
}

/* An equal share of its own pool, and of every pool with ranks around that. */
static unsigned find_equal_share(const struct pools *pools, const struct pool *pool)
{
    unsigned width = pool->units.count;

    for (const struct pool *outer = pool; outer < pools->list + pools->count; outer++) {
        unsigned sharers = pools_count_ranks(pools, outer->units);

        if (outer->rank_count > 0 && sharers > 0 && span_holds(outer->units, pool->units) &&
            outer->units.count / sharers < width)
            width = outer->units.count / sharers;
    }
    return width > 0 ? width : 1;
}

/* The run of `units` that is the pool's, if they are cut into one for each pool within them. */
static struct span find_run(const struct pools *pools, const struct pool *pool, struct span units,
                            bool counts_idle_pools)
{
    unsigned run_count = 1;
    unsigned before = 0;

    for (const struct pool *other = pools->list; other < pools->list + pools->count; other++) {
        if (other == pool || !span_holds(units, other->units) ||
            (other->rank_count == 0 && !counts_idle_pools))
            continue;
        run_count++;
        before += other->units.first < pool->units.first;
    }

    unsigned length = units.count / run_count;
    return (struct span){units.first + before * length, length};
}

/* Gives each pool with ranks within `units` its run, if every run holds its pool and its ranks. */
static bool cut_into_runs(const struct pools *pools, struct span units, bool counts_idle_pools)
{
    struct pool *end = pools->list + pools->count;

    for (const struct pool *pool = pools->list; pool < end; pool++) {
        struct span run = find_run(pools, pool, units, counts_idle_pools);

        if (pool->rank_count > 0 && span_holds(units, pool->units) &&
            (!span_holds(run, pool->units) || run.count / pool->width < pool->rank_count))
            return false;
    }
    for (struct pool *pool = pools->list; pool < end; pool++)
        if (pool->rank_count > 0 && span_holds(units, pool->units))
            pool->reach = find_run(pools, pool, units, counts_idle_pools);
    return true;
}

/* Looks for the smallest object around the GPU that has enough for all its GPUs' ranks. */
static void widen(const struct pools *pools, const struct pool *pool, const struct device *gpu,
                  const struct selection *selection, enum level level)
{
    for (unsigned i = 0; i < gpu->surrounding_count; i++) {
        struct span units = find_units(selection, level, gpu->surroundings[i]);

        if (!span_holds(units, pool->units) ||
            units.count / pool->width < pools_count_ranks(pools, units))
            continue;
        if (!cut_into_runs(pools, units, true))
            cut_into_runs(pools, units, false);
        return;
    }
}

static void list_pools(struct pools *pools, const struct machine *machine,
                       const struct selection *selection, enum level level)
{
    const struct device *gpu;

    for (unsigned number = 0; (gpu = machine_find_gpu(machine, number)); number++) {
        struct span units = find_nearest_units(selection, level, gpu);

        if (!find_pool(pools, units))
            pools->list[pools->count++] =
                (struct pool){.gpu = number, .units = units, .reach = units};
    }
    qsort(pools->list, pools->count, sizeof *pools->list, compare_pools);
    for (unsigned number = 0; (gpu = machine_find_gpu(machine, number)); number++)
        pools->of_gpu[number] = find_pool(pools, find_nearest_units(selection, level, gpu));
}

bool pools_make(struct pools *pools, const struct machine *machine,
                const struct selection *selection, const struct request *request,
                const unsigned *gpus, unsigned rank_count)
{
    unsigned gpu_count = machine_count_gpus(machine);

    *pools = (struct pools){.list = calloc(gpu_count, sizeof *pools->list),
                            .of_gpu = calloc(gpu_count, sizeof(struct pool *))};
    if (!pools->list || !pools->of_gpu)
        return false;
    list_pools(pools, machine, selection, request->bind_level);
    for (unsigned rank = 0; rank < rank_count; rank++)
        pools->of_gpu[gpus[rank]]->rank_count++;

    struct pool *end = pools->list + pools->count;
    for (struct pool *pool = pools->list; pool < end; pool++)
        pool->width = request->has_bind ? request->bind_width : find_equal_share(pools, pool);
    for (const struct pool *pool = pools->list; request->has_bind && pool < end; pool++)
        if (pool->rank_count > 0 && !pool_is_shared(pool, request->bind_level) &&
            pool->reach.count / pool->width < pools_count_ranks(pools, pool->units))
            widen(pools, pool, machine_find_gpu(machine, pool->gpu), selection,
                  request->bind_level);
    return true;
}

void pools_clear(struct pools *pools)
{
    free(pools->list);
    free(pools->of_gpu);
    *pools = (struct pools){0};
}
