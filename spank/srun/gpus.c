#include "spank/srun/gpus.h"

#include "spank/compat.h"
#include "spank/gres.h"

#include <string.h>

/* 0 if it takes all that the job has. */
static unsigned count_wished_per_node(const struct extent *extent, const struct command_line *line,
                                      unsigned per_task)
{
    unsigned per_node = wishes_count_gpus(command_line_get(line, SRUN_GPUS_PER_NODE));
    unsigned total = wishes_count_gpus(command_line_get(line, SRUN_GPUS));
    unsigned present = 0;

    for (unsigned node = 0; node < extent->node_count; node++)
        present += extent_count_gpus(extent, node);
    if (per_task && extent->task_count * per_task < present)
        return (extent->task_count + extent->node_count - 1) / extent->node_count * per_task;
    if (total > 0 && total < present)
        return (total + extent->node_count - 1) / extent->node_count;
    return per_node ? per_node : gres_count_gpus(command_line_get(line, SRUN_GRES));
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

bool gpus_offer(struct machine *machines, const struct extent *extent,
                const struct command_line *line, const struct wishes *wishes)
{
    unsigned wished = count_wished_per_node(extent, line, wishes->gpus_per_task);
    node_info_msg_t *nodes = NULL;
    bool offered = true;

    for (size_t i = 0; i < extent->candidates.count && offered; i++) {
        if (extent_count_gpus(extent, i) == 0 && !slurm_hands_out_gpus(&nodes, machines[i].name))
            continue;

        hwloc_bitmap_t gpus = hwloc_bitmap_dup(extent->gpus[i]);
        offered = gpus != NULL;
        if (offered)
            gres_thin_gpus(gpus, wished, wishes->gpus_per_task);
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
