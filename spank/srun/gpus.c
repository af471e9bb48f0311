#include "spank/srun/gpus.h"

#include "affinity/bounds.h"
#include "common/text.h"
#include "spank/compat.h"
#include "spank/gres.h"

#include <stdlib.h>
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

void gpus_keep_count(const struct placing *placing, struct relaunch *relaunch)
{
    const struct wishes *wishes = placing->wishes;

    if (wishes->tasks_per_gpu && wishes->tasks && !wishes_name_gpus(placing->line))
        relaunch_add_number(relaunch, SRUN_GPUS, (wishes->tasks - 1) / wishes->tasks_per_gpu + 1);
}

/* Gives the option again, without those of its parts that have `gpu_mark`. Parts are single
 * characters, or go up to a `separator`. */
static void keep_other_parts(struct relaunch *relaunch, enum srun_option id, const char *gpu_mark,
                             const char *separator)
{
    const char *value = command_line_get(relaunch->line, id);
    struct error kept = {0};

    for (size_t length; value && *value; value += length + strspn(value + length, separator)) {
        length = *separator ? strcspn(value, separator) : 1;
        if (!memmem(value, length, gpu_mark, strlen(gpu_mark)))
            error_append(&kept, "%s%.*s", *kept.text ? separator : "", (int)length, value);
    }
    relaunch_drop(relaunch, id);
    if (*kept.text)
        relaunch_add(relaunch, id, kept.text);
}

void gpus_take_over_binding(struct placing *placing, struct relaunch *relaunch)
{
    static const char *const variables[] = {"SLURM_GPU_BIND", "SLURM_TRES_BIND"};
    const char *map = placing->ticket.options.values[OPTION_MAP];

    if (!gpu_bind_follows_cpus(placing->ticket.gpu_bind))
        return;
    placing->ticket.slurm_binds_gpus = false;
    /* Under the map `gpu`, a task's closest GPUs are all those that it has asked for. */
    if (placing->ticket.gpu_bind.kind == GPU_BIND_CLOSEST && placing->wishes->gpus_per_task &&
        map && text_is_word(map, "gpu"))
        placing->ticket.gpu_bind =
            (struct gpu_bind){.kind = GPU_BIND_PER_TASK, .count = placing->wishes->gpus_per_task};
    keep_other_parts(relaunch, SRUN_ACCEL_BIND, "g", "");
    keep_other_parts(relaunch, SRUN_TRES_BIND, "gpu:", "+");
    relaunch_drop(relaunch, SRUN_GPU_BIND);
    if (placing->wishes->gpus_per_task || placing->wishes->tasks_per_gpu)
        relaunch_add(relaunch, SRUN_GPU_BIND, "none");
    for (size_t i = 0; i < ARRAY_LENGTH(variables); i++)
        relaunch_show(relaunch, variables[i],
                      variables_get(relaunch->line->variables, variables[i]));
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

/* Slurm counts each MIG instance, so its numbers can go beyond the node's GPUs. */
static const struct device **list_gpus(const struct topology *topology,
                                       hwloc_const_bitmap_t numbers)
{
    const struct device **gpus =
        calloc((size_t)hwloc_bitmap_weight(numbers) + 1, sizeof(const struct device *));
    size_t count = 0;

    for (int number = -1; gpus && topology_find_gpu(topology, 0) &&
                          (number = hwloc_bitmap_next(numbers, number)) >= 0;) {
        const struct device *gpu = topology_find_gpu(topology, (unsigned)number);

        gpus[count++] = gpu ? gpu : &topology->unplaced_gpu;
    }
    return gpus;
}

/* 0 keeps all. */
static void keep_first(hwloc_bitmap_t numbers, unsigned count)
{
    while (count && hwloc_bitmap_weight(numbers) > (int)count)
        hwloc_bitmap_clr(numbers, (unsigned)hwloc_bitmap_last(numbers));
}

bool gpus_offer(struct machine *machines, const struct placing *placing)
{
    const struct extent *extent = placing->extent;
    unsigned per_node = count_per_node(placing, find_wish(placing));
    struct gpu_bind bind = placing->ticket.gpu_bind;
    hwloc_bitmap_t numbers = hwloc_bitmap_alloc();
    node_info_msg_t *nodes = NULL;
    bool offered = numbers != NULL;

    for (size_t i = 0; i < extent->candidates.count && offered; i++) {
        if (extent_count_gpus(extent, i) == 0 && !slurm_hands_out_gpus(&nodes, machines[i].name))
            continue;
        offered = hwloc_bitmap_copy(numbers, extent->gpus[i]) == 0;
        keep_first(numbers, per_node);
        gres_keep_first_of_each(
            numbers, bind.kind == GPU_BIND_PER_TASK ? bind.count : placing->wishes->gpus_per_task);
        keep_first(numbers, gpu_bind_count_listed(bind));
        offered = offered && (machines[i].gpus = list_gpus(machines[i].topology, numbers));
    }
    if (nodes)
        slurm_free_node_info_msg(nodes);
    hwloc_bitmap_free(numbers);
    return offered;
}

void gpus_withdraw(struct machine *machines, const struct extent *extent)
{
    for (size_t i = 0; i < extent->candidates.count; i++)
        free((void *)machines[i].gpus);
}
