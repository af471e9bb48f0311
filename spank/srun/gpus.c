#include "spank/srun/gpus.h"

#include "affinity/bounds.h"
#include "common/text.h"
#include "spank/compat.h"
#include "spank/gres.h"

#include <string.h>

struct gpu_wish {
    unsigned per_node;
    unsigned total;
};

/* What the step asks for: by its own options, else by those that the job has passed on, else as the
 * job did. The job itself may hold more, as it has all the GPUs of a whole node. */
static struct gpu_wish find_wish(const struct placing *placing)
{
    static const char *(*const sources[])(const struct command_line *, enum srun_option) = {
        command_line_typed, command_line_get};
    const struct extent *extent = placing->extent;
    unsigned per_task = placing->wishes->gpus_per_task;

    if (per_task && extent->task_count)
        return (struct gpu_wish){.per_node =
                                     divide_up(extent->task_count, extent->node_count) * per_task};
    for (size_t i = 0; i < ARRAY_LENGTH(sources); i++) {
        struct gpu_wish wish = {gres_count_gpus(sources[i](placing->line, SRUN_GRES)),
                                wishes_count_gpus(sources[i](placing->line, SRUN_GPUS))};

        wish.per_node = wish.per_node
                            ? wish.per_node
                            : wishes_count_gpus(sources[i](placing->line, SRUN_GPUS_PER_NODE));
        if (wish.per_node || wish.total)
            return wish;
    }
    return (struct gpu_wish){.per_node = placing->job->gpus_asked_per_node};
}

/* 0 if the step takes all that the job has. Slurm would split a smaller total as it likes. */
static unsigned count_per_node(const struct placing *placing, struct gpu_wish wish)
{
    unsigned present = 0;

    for (unsigned node = 0; node < placing->extent->node_count; node++)
        present += extent_count_gpus(placing->extent, node);
    if (wish.per_node || wish.total >= present)
        return wish.per_node;
    return divide_up(wish.total, placing->extent->node_count);
}

void gpus_ask_evenly(const struct placing *placing, struct relaunch *relaunch)
{
    struct gpu_wish wish = find_wish(placing);
    unsigned per_node = wish.per_node ? 0 : count_per_node(placing, wish);
    const char *total = command_line_get(placing->line, SRUN_GPUS);
    const char *after_type = total ? strrchr(total, ':') : NULL;

    if (per_node == 0)
        return;
    relaunch_drop(relaunch, SRUN_GPUS);
    relaunch_hide_change(relaunch, SRUN_GPUS);
    words_add_format(&relaunch->added, "--gpus-per-node=%.*s%u",
                     after_type ? (int)(after_type + 1 - total) : 0, after_type ? total : "",
                     per_node);
    relaunch_hide_change(relaunch, SRUN_GPUS_PER_NODE);
}

/* Where it does not, a job has them all without asking. `*nodes` is loaded on first use. */
static bool slurm_hands_out_gpus(node_info_msg_t **nodes, const char *name)
{
    if (!*nodes && slurm_load_node(0, nodes, SHOW_ALL) != SLURM_SUCCESS)
        *nodes = NULL;
    for (uint32_t i = 0; *nodes && i < (*nodes)->record_count; i++)
        if ((*nodes)->node_array[i].name && strcmp((*nodes)->node_array[i].name, name) == 0)
            return gres_count_gpus((*nodes)->node_array[i].gres) > 0;
    return true;
}

bool gpus_offer(struct machine *machines, const struct placing *placing)
{
    const struct extent *extent = placing->extent;
    unsigned per_node = count_per_node(placing, find_wish(placing));
    node_info_msg_t *nodes = NULL;
    bool offered = true;

    for (size_t i = 0; i < extent->candidates.count && offered; i++) {
        if (extent_count_gpus(extent, i) == 0 && !slurm_hands_out_gpus(&nodes, machines[i].name))
            continue;

        hwloc_bitmap_t gpus = hwloc_bitmap_dup(extent->gpus[i]);
        offered = gpus != NULL;
        while (offered && per_node && hwloc_bitmap_weight(gpus) > (int)per_node)
            hwloc_bitmap_clr(gpus, (unsigned)hwloc_bitmap_last(gpus));
        if (offered)
            gres_keep_first_of_each(gpus, placing->wishes->gpus_per_task);
        machines[i].allowed_gpus = gpus;
    }
    if (nodes)
        slurm_free_node_info_msg(nodes);
    return offered;
}

void gpus_withdraw(struct machine *machines, const struct extent *extent)
{
    for (size_t i = 0; i < extent->candidates.count; i++)
        hwloc_bitmap_free((hwloc_bitmap_t)machines[i].allowed_gpus);
}
