#include "affinity/layout/gpu_map.h"

#include "affinity/bounds.h"
#include "affinity/layout/deal.h"
#include "affinity/layout/gpu_cores.h"
#include "affinity/layout/resources.h"

#include <stdlib.h>
#include <string.h>

static unsigned smaller(size_t left, size_t right)
{
    return (unsigned)(left < right ? left : right);
}

static size_t count_all_gpus(const struct layout *layout)
{
    size_t count = 0;

    for (unsigned node = 0; node < layout->node_count; node++)
        count += machine_count_gpus(&layout->machines[node]);
    return count;
}

/* Writes how many partitions each of the node's whole GPUs has, and returns how many those are. */
static unsigned count_partitions(const struct machine *machine, unsigned *partitions)
{
    const struct device *before = NULL;
    const struct device *gpu;
    unsigned count = 0;

    for (unsigned number = 0; (gpu = machine_find_gpu(machine, number)); number++, before = gpu) {
        if (!before || gpu->function != before->function || gpu == &machine->topology->unplaced_gpu)
            partitions[count++] = 0;
        partitions[count - 1]++;
    }
    return count;
}

/* The ranks are dealt to the whole GPUs of all nodes. */
static bool share_by_gpus(const struct layout *layout, unsigned rank_count, unsigned *counts)
{
    unsigned *shares = calloc(count_all_gpus(layout) + 1, sizeof *shares);
    unsigned share_count = 0;

    for (unsigned node = 0; shares && node < layout->node_count; node++) {
        counts[node] = count_partitions(&layout->machines[node], shares + share_count);
        share_count += counts[node];
    }

    bool dealt = shares && deal(rank_count, shares, share_count);
    for (unsigned node = 0, next = 0; dealt && node < layout->node_count; node++) {
        unsigned end = next + counts[node];

        for (counts[node] = 0; next < end; next++)
            counts[node] += shares[next];
    }
    free(shares);
    return dealt;
}

/* Deals a node's ranks to its whole GPUs, and those of each to its partitions. */
static bool choose_gpus(const struct machine *machine, unsigned rank_count, unsigned *gpus)
{
    unsigned gpu_count = machine_count_gpus(machine);
    unsigned *partitions = calloc(2 * (size_t)gpu_count, sizeof *partitions);

    if (!partitions)
        return false;

    unsigned *shares = partitions + gpu_count;
    unsigned whole_count = count_partitions(machine, partitions);
    memcpy(shares, partitions, whole_count * sizeof *shares);

    bool dealt = deal(rank_count, shares, whole_count);
    for (unsigned whole = 0, gpu = 0; dealt && whole < whole_count; whole++)
        for (unsigned part = 0; part < partitions[whole]; part++, gpu++)
            for (unsigned rank = part; rank < shares[whole]; rank += partitions[whole])
                *gpus++ = gpu;
    free(partitions);
    return dealt;
}

static bool place_on_node(struct layout *layout, unsigned node, unsigned rank_count,
                          const struct request *request, struct error *error)
{
    unsigned *gpus = calloc(rank_count, sizeof *gpus);
    bool placed = gpus && choose_gpus(&layout->machines[node], rank_count, gpus)
                      ? gpu_cores_divide(layout, node, gpus, rank_count, request, error)
                      : error_no_memory(error);

    free(gpus);
    return placed;
}

/* Nodes take `limit` ranks each, in as many rounds as it takes. */
static void share_by_limit(const struct layout *layout, unsigned rank_count, unsigned limit,
                           unsigned *counts)
{
    size_t round = (size_t)limit * layout->node_count;
    size_t left_over = rank_count % round;

    for (unsigned node = 0; node < layout->node_count; node++) {
        unsigned extra = smaller(limit, left_over);

        counts[node] = limit * (unsigned)(rank_count / round) + extra;
        left_over -= extra;
    }
}

static void repeat_last_node(struct layout *layout, unsigned count)
{
    for (unsigned i = 0; i < count; i++, layout->rank_count++) {
        layout->ranks[layout->rank_count] = layout->ranks[layout->rank_count - count];
        layout->ranks[layout->rank_count].node++;
    }
}

static bool place_shares(struct layout *layout, const struct request *request,
                         const unsigned *counts, struct error *error)
{
    for (unsigned node = 0; node < layout->node_count; node++) {
        const struct machine *machine = &layout->machines[node];

        if (counts[node] == 0)
            continue;
        if (machine_count_gpus(machine) == 0)
            return resources_refuse_gpus(machine, request, error);
        if (node > 0 && counts[node] == counts[node - 1] && machine_is_like(machine, machine - 1))
            repeat_last_node(layout, counts[node]);
        else if (!place_on_node(layout, node, counts[node], request, error))
            return false;
    }
    return true;
}

static bool place(struct layout *layout, const struct request *request, unsigned rank_count,
                  struct error *error)
{
    unsigned limit = request->limits[LEVEL_NODE];
    unsigned *counts = calloc(layout->node_count, sizeof *counts);
    bool placed = (counts && layout_make_room(layout, rank_count)) || error_no_memory(error);

    if (placed && limit)
        share_by_limit(layout, rank_count, limit, counts);
    else if (placed)
        placed = share_by_gpus(layout, rank_count, counts) || error_no_memory(error);
    placed = placed && place_shares(layout, request, counts, error);
    free(counts);
    return placed;
}

/* By bisection, since fewer ranks never need more cores. */
static bool place_as_many_as_fit(struct layout *layout, const struct request *request,
                                 unsigned most, struct error *error)
{
    unsigned least = 1;

    if (place(layout, request, most, error))
        return true;
    while (least + 1 < most) {
        unsigned middle = (least + most) / 2;

        *(place(layout, request, middle, error) ? &least : &most) = middle;
    }
    return place(layout, request, least, error);
}

bool gpu_map_place(struct layout *layout, const struct request *request, unsigned rank_count,
                   struct error *error)
{
    unsigned limit = request->limits[LEVEL_NODE];
    size_t room = limit ? (size_t)limit * layout->node_count : MOST_RANKS;
    size_t gpu_count = count_all_gpus(layout);

    if (gpu_count == 0)
        return resources_refuse_gpus(&layout->machines[0], request, error);
    if (rank_count == 0)
        return place_as_many_as_fit(layout, request, smaller(smaller(gpu_count, room), MOST_RANKS),
                                    error);
    if (rank_count > room && !request->oversubscribe) {
        error_unmet(error,
                    "%u ranks do not fit: %smppr=%u:n allows %zu. Ask for more nodes, raise "
                    "the limit, or add %soversubscribe",
                    rank_count, request->prefix, limit, room, request->prefix);
        error->lacks_nodes = true;
        return error_for_room(error);
    }
    return place(layout, request, rank_count, error);
}
