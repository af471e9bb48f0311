#include "affinity/layout/gpu_map.h"

#include "affinity/layout/blocks.h"
#include "affinity/layout/deal.h"
#include "affinity/layout/devices.h"
#include "affinity/layout/gpu_cores.h"

#include <stdlib.h>
#include <string.h>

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
static bool deal_by_gpus(const struct layout *layout, const struct request *request,
                         unsigned rank_count, unsigned *counts)
{
    unsigned *shares = calloc(count_all_gpus(layout) + 1, sizeof *shares);
    unsigned share_count = 0;

    (void)request;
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

static bool divide_node(struct layout *layout, unsigned node, unsigned rank_count,
                        const struct request *request, struct error *error)
{
    if (machine_count_gpus(&layout->machines[node]) == 0)
        return devices_refuse_gpus(&layout->machines[node], request, error);

    unsigned *gpus = calloc(rank_count, sizeof *gpus);
    bool placed = gpus && choose_gpus(&layout->machines[node], rank_count, gpus)
                      ? gpu_cores_divide(layout, node, gpus, rank_count, request, error)
                      : error_no_memory(error);

    free(gpus);
    return placed;
}

bool gpu_map_place(struct layout *layout, const struct request *request, unsigned rank_count,
                   struct error *error)
{
    static const struct block_map map = {deal_by_gpus, divide_node};
    size_t gpu_count = count_all_gpus(layout);

    if (gpu_count == 0)
        return devices_refuse_gpus(&layout->machines[0], request, error);
    return rank_count ? blocks_place(layout, &map, request, rank_count, error)
                      : blocks_place_up_to(layout, &map, request, gpu_count, error);
}
