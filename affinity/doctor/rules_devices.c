/* far-gpu, far-nic and shared-gpu. Distances are those of docs/placement.md. */
#include "affinity/doctor/rules.h"

#include "affinity/request/cpulist.h"
#include "affinity/traffic/allocate.h"
#include "common/text.h"

#include <limits.h>

/* A node's GPUs, or its NICs. */
struct looking {
    const struct observation *node;
    bool is_at_gpus;
    hwloc_bitmap_t *rows; /* of each rank's CPUs */
};

/* The nearest of some devices. */
struct choice {
    int number; /* -1 for none */
    unsigned distance;
};

static const struct device *find_device(const struct looking *looking, int number)
{
    const struct topology *topology = looking->node->topology;

    if (looking->is_at_gpus)
        return topology_find_gpu(topology, (unsigned)number);
    return (unsigned)number < topology->devices.count ? &topology->devices.list[number] : NULL;
}

static struct choice find_nearest(const struct looking *looking, hwloc_const_bitmap_t devices,
                                  unsigned rank)
{
    struct choice nearest = {-1, UINT_MAX};

    for (int number = -1; (number = hwloc_bitmap_next(devices, number)) >= 0;) {
        const struct device *device = find_device(looking, number);
        unsigned distance = device ? device_distance(device, looking->rows[rank]) : UINT_MAX;

        if (distance < nearest.distance)
            nearest = (struct choice){number, distance};
    }
    return nearest;
}

/* Network libraries open every NIC, and use the nearest. */
static struct choice find_own(const struct looking *looking, unsigned index)
{
    const struct observed_rank *rank = &looking->node->ranks[index];

    return find_nearest(looking, looking->is_at_gpus ? rank->gpus : rank->nics, index);
}

/* The best that a rank could have in the place of its own. */
static struct choice find_best(const struct looking *looking, unsigned rank,
                               const struct device *own)
{
    const struct devices *devices = &looking->node->topology->devices;
    hwloc_bitmap_t nics = allocate_set();

    for (unsigned i = 0; i < devices->count; i++)
        if (devices->list[i].kind == own->kind && devices->list[i].fabric == own->fabric &&
            !devices->list[i].is_down)
            hwloc_bitmap_set(nics, i);

    struct choice best =
        find_nearest(looking, looking->is_at_gpus ? looking->node->gpus : nics, rank);
    hwloc_bitmap_free(nics);
    return best;
}

/* One that would gain by it, as it has nothing as near; or NULL. */
static const struct observed_rank *find_nearer_rank(const struct looking *looking,
                                                    struct choice own)
{
    for (unsigned other = 0; other < looking->node->rank_count; other++) {
        unsigned distance = device_distance(find_device(looking, own.number), looking->rows[other]);

        if (distance < own.distance && distance < find_own(looking, other).distance)
            return &looking->node->ranks[other];
    }
    return NULL;
}

static bool has_nearer_idle_core(const struct looking *looking, struct choice own)
{
    const struct topology *topology = looking->node->topology;
    hwloc_bitmap_t cores = rules_find_idle(looking->node, LEVEL_CORE);
    hwloc_bitmap_t rows = allocate_set();

    for (unsigned row = 0; row < topology->thread_count; row++)
        if (hwloc_bitmap_isset(cores, (unsigned)topology->threads[row].objects[LEVEL_CORE]))
            hwloc_bitmap_set(rows, row);

    bool is_nearer = device_distance(find_device(looking, own.number), rows) < own.distance;
    hwloc_bitmap_free(rows);
    hwloc_bitmap_free(cores);
    return is_nearer;
}

static struct quoted name_device(const struct looking *looking, int number)
{
    struct quoted name = text_quote(find_device(looking, number)->name);

    if (looking->is_at_gpus)
        snprintf(name.text, sizeof name.text, "GPU %d", number);
    return name;
}

static void check_distance(struct finding *finding, const struct looking *looking, unsigned index)
{
    const struct observed_rank *rank = &looking->node->ranks[index];
    struct choice own = find_own(looking, index);
    struct error cause = {0};

    if (own.number < 0 || own.distance == 0)
        return;

    const struct observed_rank *nearer = find_nearer_rank(looking, own);
    struct choice best = find_best(looking, index, find_device(looking, own.number));
    if (nearer)
        error_append(&cause, "rank %u is nearer to it", nearer->number);
    else if (best.distance < own.distance)
        error_append(&cause, "%s is nearer", name_device(looking, best.number).text);
    else if (looking->is_at_gpus && has_nearer_idle_core(looking, own))
        error_append(&cause, "idle cores of the job are nearer to it");
    else
        return;
    hwloc_bitmap_set(finding_note(finding, "Rank %u, on CPUs %s, has %s open, and %s.",
                                  rank->number, cpulist_quote(rank->cpus).text,
                                  name_device(looking, own.number).text, cause.text),
                     index);
}

static unsigned count_users(const struct observation *node, int gpu)
{
    unsigned count = 0;

    for (unsigned i = 0; i < node->rank_count; i++)
        count += hwloc_bitmap_isset(node->ranks[i].gpus, (unsigned)gpu) != 0;
    return count;
}

static void check_sharing(struct finding *finding, const struct observation *node)
{
    int idle = -1;

    while ((idle = hwloc_bitmap_next(node->gpus, idle)) >= 0 && count_users(node, idle) > 0)
        continue;
    for (unsigned index = 0; idle >= 0 && index < node->rank_count; index++)
        for (int gpu = -1; (gpu = hwloc_bitmap_next(node->ranks[index].gpus, gpu)) >= 0;)
            if (count_users(node, gpu) > 1)
                hwloc_bitmap_set(finding_note(finding,
                                              "%u ranks have GPU %d open, and none GPU %d.",
                                              count_users(node, gpu), gpu, idle),
                                 index);
}

void rules_check_devices(struct findings *findings, const struct observation *node)
{
    hwloc_bitmap_t *rows = allocate(node->rank_count, sizeof(hwloc_bitmap_t));

    for (unsigned i = 0; i < node->rank_count; i++)
        rows[i] = allocated(topology_objects_of(node->topology, LEVEL_THREAD, node->ranks[i].cpus));
    for (unsigned i = 0; i < node->rank_count; i++) {
        check_distance(&findings->of_kind[FINDING_FAR_GPU], &(struct looking){node, true, rows}, i);
        check_distance(&findings->of_kind[FINDING_FAR_NIC], &(struct looking){node, false, rows},
                       i);
    }
    check_sharing(&findings->of_kind[FINDING_SHARED_GPU], node);
    for (unsigned i = 0; i < node->rank_count; i++)
        hwloc_bitmap_free(rows[i]);
    free(rows);
}
