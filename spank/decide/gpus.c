#include "spank/decide/gpus.h"

#include "affinity/bounds.h"
#include "common/text.h"
#include "spank/choice.h"
#include "spank/gres.h"

#include <stdlib.h>
#include <string.h>

struct gpu_request {
    unsigned per_node;
    unsigned total;
};

/* What the step asks for: by its own options, else by those that the job has passed on, else as the
 * job did. The job itself may hold more, as it has all the GPUs of a whole node. */
static struct gpu_request find_request(const struct inner_step *step)
{
    static const char *(*const sources[])(const struct command_line *, enum srun_option) = {
        command_line_typed, command_line_get};
    const struct step_size *size = step->size;
    unsigned per_task = step->srun->gpus_per_task;

    if (per_task && size->task_count)
        return (struct gpu_request){.per_node =
                                        divide_up(size->task_count, size->node_count) * per_task};
    for (size_t i = 0; i < ARRAY_LENGTH(sources); i++) {
        struct gpu_request request = {gres_count_gpus(sources[i](step->line, SRUN_GRES)),
                                      srun_count_gpus(sources[i](step->line, SRUN_GPUS))};

        request.per_node = request.per_node
                               ? request.per_node
                               : srun_count_gpus(sources[i](step->line, SRUN_GPUS_PER_NODE));
        if (request.per_node || request.total)
            return request;
    }
    return (struct gpu_request){.per_node = step->facts->job.gpus_asked_per_node};
}

/* 0 if the step takes all that the job has. Slurm would split a smaller total as it likes. */
static unsigned count_per_node(const struct inner_step *step, struct gpu_request request)
{
    unsigned present = 0;

    for (unsigned node = 0; node < step->size->node_count; node++)
        present += step_size_count_gpus(step->size, node);
    if (request.per_node || request.total >= present)
        return request.per_node;
    return divide_up(request.total, step->size->node_count);
}

bool gpus_check_all_are_asked(const struct inner_step *step, struct error *error)
{
    unsigned per_node = step->size ? count_per_node(step, find_request(step)) : 0;
    unsigned present = step->size ? step_size_count_gpus(step->size, 0) : 0;

    if (step->srun->gpus_per_task)
        return error_unmet(
            error,
            OPTION_PREFIX
            "part divides the job's GPUs, but with --gpus-per-task every part would get the same. "
            "Give the job and srun --gpus-per-node in place of that, and add " OPTION_PREFIX
            "gpu=%u",
            step->srun->gpus_per_task);
    return per_node == 0 || per_node >= present ||
           error_unmet(error,
                       OPTION_PREFIX
                       "part divides the job's %u GPUs on a node, and this step asks for only %u, "
                       "which every "
                       "part would then share. Give the job and srun --gpus-per-node=%u in place "
                       "of other counts, and add " OPTION_PREFIX "gpu=nearest",
                       present, per_node, present);
}

void gpus_ask_evenly(struct inner_step *step)
{
    struct gpu_request request = find_request(step);
    unsigned per_node = request.per_node ? 0 : count_per_node(step, request);
    const char *total = command_line_get(step->line, SRUN_GPUS);
    const char *after_type = total ? strrchr(total, ':') : NULL;

    if (per_node == 0)
        return;
    relaunch_drop(&step->relaunch, SRUN_GPUS);
    relaunch_hide_change(&step->relaunch, SRUN_GPUS);
    words_add_format(&step->relaunch.added, "--gpus-per-node=%.*s%u",
                     after_type ? (int)(after_type + 1 - total) : 0, after_type ? total : "",
                     per_node);
    relaunch_hide_change(&step->relaunch, SRUN_GPUS_PER_NODE);
}

void gpus_keep_count(struct inner_step *step)
{
    const struct srun_options *srun = step->srun;

    if (srun->tasks_per_gpu && srun->tasks && !srun_asks_for_gpus(step->line))
        relaunch_add_number(&step->relaunch, SRUN_GPUS,
                            divide_up(srun->tasks, srun->tasks_per_gpu));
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

void gpus_take_over_binding(struct inner_step *step)
{
    static const char *const variables[] = {"SLURM_GPU_BIND", "SLURM_TRES_BIND"};
    const char *map = step->ticket.options.values[OPTION_MAP];

    if (!gpu_bind_follows_cpus(step->ticket.gpu_bind))
        return;
    step->ticket.slurm_binds_gpus = false;
    /* Under the map `gpu`, a task's closest GPUs are all those that it has asked for. */
    if (step->ticket.gpu_bind.kind == GPU_BIND_CLOSEST && step->srun->gpus_per_task && map &&
        text_is_word(map, "gpu"))
        step->ticket.gpu_bind =
            (struct gpu_bind){.kind = GPU_BIND_PER_TASK, .count = step->srun->gpus_per_task};
    keep_other_parts(&step->relaunch, SRUN_ACCEL_BIND, "g", "");
    keep_other_parts(&step->relaunch, SRUN_TRES_BIND, "gpu:", "+");
    relaunch_drop(&step->relaunch, SRUN_GPU_BIND);
    if (step->srun->gpus_per_task || step->srun->tasks_per_gpu)
        relaunch_add(&step->relaunch, SRUN_GPU_BIND, "none");
    for (size_t i = 0; i < ARRAY_LENGTH(variables); i++)
        relaunch_show(&step->relaunch, variables[i],
                      variables_get(step->line->variables, variables[i]));
}

/* Where it does not, a job has them all without asking. */
static bool slurm_hands_out_gpus(const struct cluster *cluster, const char *name)
{
    for (unsigned i = 0; i < cluster->count; i++)
        if (cluster->nodes[i].name && strcmp(cluster->nodes[i].name, name) == 0)
            return cluster->nodes[i].gpus > 0;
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

bool gpus_give_machines(struct machine *machines, const struct inner_step *step,
                        struct error *error)
{
    const struct step_size *size = step->size;

    for (size_t i = 0; i < size->candidates.count; i++)
        if (step_size_count_gpus(size, i) == 0 &&
            !decision_knows(step->decision, step->facts, FACT_CLUSTER))
            return false;

    unsigned per_node = count_per_node(step, find_request(step));
    /* A job with --exclusive holds its nodes' GPUs, but a step gets none unless one of the two
     * asks. */
    bool is_asked = step->facts->job.asks_for_gpus || srun_asks_for_gpus(step->line) ||
                    step->srun->gpus_per_task || step->srun->tasks_per_gpu;
    struct gpu_bind bind = step->ticket.gpu_bind;
    hwloc_bitmap_t numbers = hwloc_bitmap_alloc();
    bool is_listed = numbers != NULL;

    for (size_t i = 0; i < size->candidates.count && is_listed; i++) {
        if (step_size_count_gpus(size, i) == 0 &&
            !slurm_hands_out_gpus(&step->facts->cluster, machines[i].name))
            continue;
        is_listed = hwloc_bitmap_copy(numbers, size->gpus[i]) == 0;
        if (!is_asked)
            hwloc_bitmap_zero(numbers);
        keep_first(numbers, per_node);
        gres_keep_first_of_each(
            numbers, bind.kind == GPU_BIND_PER_TASK ? bind.count : step->srun->gpus_per_task);
        keep_first(numbers, gpu_bind_count_listed(bind));
        is_listed = is_listed && (machines[i].gpus = list_gpus(machines[i].topology, numbers));
    }
    hwloc_bitmap_free(numbers);
    return is_listed || error_no_memory(error);
}

void gpus_free(struct machine *machines, const struct step_size *size)
{
    for (size_t i = 0; i < size->candidates.count; i++)
        free((void *)machines[i].gpus);
}
