#include "spank/node/gpus.h"

#include "affinity/bind/gpu_variables.h"
#include "affinity/layout/engine.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"
#include "spank/advice.h"
#include "spank/choice.h"
#include "spank/gres.h"

#include <stdlib.h>

bool gpus_matter(const struct step *step)
{
    return step->ticket.kind != TICKET_REPORT &&
           (request_wants_gpus(&step->request) || step->ticket.gpu_bind.kind != GPU_BIND_NONE);
}

/* Where Slurm does not hand out a node's GPUs, every step may use them all. */
bool gpus_read_numbers(struct step *step, struct error *error)
{
    const char *list = variables_get(step_variables(step), "SLURM_STEP_GPUS");
    node_info_msg_t *answer;

    if (!list && request_wants_gpus(&step->request) &&
        slurm_load_node_single(&answer, (char *)step->machine.name, SHOW_ALL) == SLURM_SUCCESS) {
        bool are_free =
            answer->record_count > 0 && gres_count_gpus(answer->node_array[0].gres) == 0;

        slurm_free_node_info_msg(answer);
        if (are_free)
            return true;
    }
    step->gpu_numbers = list ? cpulist_parse(list, error) : hwloc_bitmap_alloc();
    return step->gpu_numbers ||
           error_unmet(error, "cannot read the step's GPUs from SLURM_STEP_GPUS");
}

static bool keep_slurms_variables(struct step *step)
{
    static const char *const names[] = {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                        "ZE_AFFINITY_MASK", "GPU_DEVICE_ORDINAL",
                                        "SLURM_STEP_GPUS"};

    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        variables_set(&step->gpu_variables, names[i],
                      variables_get(step_variables(step), names[i]));
    return !step->gpu_variables.incomplete;
}

bool gpus_find(struct step *step, struct error *error)
{
    const struct topology *topology = step->machine.topology;
    struct gpu_bind *bind = &step->ticket.gpu_bind;
    bool found = step->gpu_numbers
                     ? visible_gpus_from_slurm(&step->gpus, topology, step->gpu_numbers,
                                               step_variables(step)) ||
                           error_no_memory(error)
                     : visible_gpus_inherit(&step->gpus, topology, step_variables(step), error);

    if (!found || (request_wants_gpus(&step->request) &&
                   !visible_gpus_require_places(&step->gpus, topology, error)))
        return false;
    step->machine.gpus = step->gpus.devices;
    if (step->gpus.count == 0 || !step->gpu_numbers)
        *bind = (struct gpu_bind){GPU_BIND_NONE};
    step->gpus_are_slurms = bind->kind != GPU_BIND_NONE && step->ticket.slurm_binds_gpus &&
                            (step->ticket.keeps_cpus || !gpu_bind_follows_cpus(*bind));
    return keep_slurms_variables(step) || error_no_memory(error);
}

bool gpus_check_can_follow(const struct step *step, struct error *error)
{
    return step->gpus_are_slurms || !gpu_bind_follows_cpus(step->ticket.gpu_bind) ||
           !step->ticket.slurm_binds_gpus || step->gpus.count == 1 ||
           !compat_constrains_devices() ||
           error_unmet(error,
                       "Slurm locks each task to the GPUs near the CPUs that Slurm chose, with a "
                       "device cgroup, so the task cannot move. Ask for GPUs with --gpus-per-node, "
                       "and write " OPTION_PREFIX "gpu=nearest in place of --gpu-bind");
}

/* Under the map `gpu`, each task's run of GPUs is as good as any other choice of so many. */
static bool are_named(const struct step *step)
{
    return step->gpus_are_slurms ||
           (step->ticket.gpu_bind.kind == GPU_BIND_PER_TASK && step->request.map.by_gpu);
}

bool gpus_lead(const struct step *step)
{
    return step->request.map.by_gpu && are_named(step);
}

static bool choose_for_task(const struct step *step, unsigned task, hwloc_bitmap_t taken)
{
    struct gpu_bind bind = step->ticket.gpu_bind;
    hwloc_bitmap_t own = step->task_gpus[task];

    if (are_named(step)) {
        gpu_bind_name(own, bind, task, step->gpus.count,
                      step->gpus.counts_from_zero ? NULL : step->gpu_numbers);
        return !hwloc_bitmap_iszero(own);
    }
    if (bind.kind == GPU_BIND_PER_TASK)
        return gpu_bind_find_nearest(own, step->layout, task, bind.count, taken);
    if (bind.kind == GPU_BIND_CLOSEST && !request_wants_gpus(&step->request))
        return gpu_bind_find_nearest(own, step->layout, task, 0, NULL);
    return hwloc_bitmap_only(own, (unsigned)step->layout->ranks[task].gpu) == 0;
}

/* Fills `task_gpus`, and returns the first GPU of each task, which stands for the others. The
 * caller frees those; NULL without memory. */
static unsigned *choose_for_tasks(struct step *step)
{
    unsigned *firsts = calloc(step->task_count + 1, sizeof *firsts);
    hwloc_bitmap_t taken = hwloc_bitmap_alloc();

    step->task_gpus = calloc(step->task_count + 1, sizeof(hwloc_bitmap_t));

    bool chosen = firsts && taken && step->task_gpus;
    for (unsigned task = 0; chosen && task < step->task_count; task++) {
        step->task_gpus[task] = hwloc_bitmap_alloc();
        chosen = step->task_gpus[task] && choose_for_task(step, task, taken);
        firsts[task] = chosen ? (unsigned)hwloc_bitmap_first(step->task_gpus[task]) : 0;
    }
    hwloc_bitmap_free(taken);
    if (chosen)
        return firsts;
    free(firsts);
    return NULL;
}

struct layout *gpus_place_beside(struct step *step, struct error *error)
{
    unsigned *firsts = choose_for_tasks(step);
    struct layout *layout =
        firsts ? layout_beside_gpus(&step->request, &step->machine, firsts, step->task_count, error)
               : NULL;

    if (!firsts)
        error_no_memory(error);
    free(firsts);
    return layout;
}

static bool warn_of_unknown_places(struct step *step)
{
    if (!gpu_bind_follows_cpus(step->ticket.gpu_bind) || step->gpus.count == 1 ||
        step->gpus.devices[0] != &step->machine.topology->unplaced_gpu)
        return false;
    error_unmet(&step->warning,
                "the places of this node's GPUs are not known, so a task's may be far from it");
    return true;
}

static bool warn_of_far_gpu(struct step *step)
{
    hwloc_bitmap_t nearest = hwloc_bitmap_alloc();
    bool is_far = false;

    for (unsigned task = 0; nearest && !is_far && task < step->task_count; task++) {
        hwloc_bitmap_zero(nearest);
        is_far = gpu_bind_find_nearest(nearest, step->layout, task, 0, NULL) &&
                 !hwloc_bitmap_intersects(nearest, step->task_gpus[task]);
        if (is_far)
            error_unmet(
                &step->warning,
                "Slurm's options give rank %u a GPU that is far from its CPUs. With " OPTION_PREFIX
                "map=gpu, each rank takes the cores beside its GPU",
                step->ranks[task]);
    }
    hwloc_bitmap_free(nearest);
    return is_far;
}

static bool is_on_other_socket(const struct step *step, unsigned task)
{
    const struct topology *topology = step->machine.topology;
    const struct device *gpu = step->gpus.devices[step->layout->ranks[task].gpu];
    struct span own = gpu->surroundings[gpu->surroundings[0].count == 0];

    for (struct span socket = {0};
         topology_next_object(topology, LEVEL_SOCKET, topology_rows(topology), &socket);)
        if (socket.first < own.first + own.count && own.first < socket.first + socket.count &&
            topology_has_any(topology, socket, layout_binding(step->layout, task)->cpus))
            return false;
    return true;
}

/* The map `gpu` goes farther from a GPU where the step lacks the cores beside it. */
static bool warn_of_far_cores(struct step *step)
{
    for (unsigned task = 0; task < step->task_count; task++)
        if (is_on_other_socket(step, task))
            return error_format(&step->warning, ERROR_UNMET,
                                "rank %u is on another socket than its GPU, as the step has too "
                                "few cores beside that. Ask for whole nodes with all their GPUs, "
                                "or for fewer CPUs a rank",
                                step->ranks[task]) != NULL;
    return false;
}

/* The last node has the fewest tasks, and speaks for the step. */
static void warn_of_idle_gpus(struct step *step)
{
    hwloc_bitmap_t used = hwloc_bitmap_alloc();

    for (unsigned task = 0; used && task < step->task_count; task++)
        hwloc_bitmap_or(used, used, step->task_gpus[task]);
    if (used && step->node_number + 1 == step->node_count && !step->ticket.warned_of_gpus &&
        !step->gpus_are_slurms && !step->request.keeps_all_gpus)
        advice_on_idle_gpus(&step->warning, &step->request,
                            step->gpus.count - (unsigned)hwloc_bitmap_weight(used),
                            step->gpus.count, " on this node");
    hwloc_bitmap_free(used);
}

bool gpus_give_to_tasks(struct step *step, struct error *error)
{
    bool replaces_engines = are_named(step) || step->ticket.gpu_bind.kind == GPU_BIND_PER_TASK;

    if (!gpus_matter(step) || step->gpus.count == 0)
        return true;
    /* Slurm chooses for the very CPUs that the tasks keep, and does not say what. */
    if (step->gpus_are_slurms && gpu_bind_follows_cpus(step->ticket.gpu_bind)) {
        layout_drop_gpus(step->layout);
        return true;
    }
    if (!gpus_lead(step)) {
        unsigned *firsts = choose_for_tasks(step);
        bool given = firsts ? !replaces_engines ||
                                  layout_give_gpus(step->layout, &step->request, firsts, error)
                            : error_no_memory(error);

        free(firsts);
        if (!given)
            return false;
    }
    if (step->gpus_are_slurms && step->ticket.keeps_cpus)
        return true;
    if (!*step->warning.text && !warn_of_unknown_places(step) &&
        !(step->request.map.by_gpu ? warn_of_far_cores : warn_of_far_gpu)(step))
        warn_of_idle_gpus(step);
    return true;
}

/* As Slurm has it for a task whose GPUs it binds: with commas, and never a range. */
static void describe_slurms_numbers(struct words *changes, const struct step *step, unsigned task)
{
    struct text_builder builder;
    char *list = NULL;

    if (text_begin(&builder)) {
        unsigned gpu = 0;
        unsigned listed = 0;

        for (int number = -1; (number = hwloc_bitmap_next(step->gpu_numbers, number)) >= 0;)
            if (hwloc_bitmap_isset(step->task_gpus[task], gpu++))
                fprintf(builder.stream, "%s%d", listed++ ? "," : "", number);
        list = text_end(&builder);
    }
    changes->incomplete |= !list;
    if (list)
        words_add_format(changes, "SLURM_STEP_GPUS=%s", list);
    free(list);
}

void gpus_describe(struct words *changes, const struct step *step, unsigned task)
{
    if (!step->task_gpus || step->gpus_are_slurms)
        return;
    /* First undo any choice that Slurm has made for the task's former CPUs. Under
     * --gpu-bind=none, Slurm 22.05 has removed its variables altogether. */
    for (size_t i = 0; i < step->gpu_variables.count; i++)
        words_add(changes, step->gpu_variables.items[i]);
    gpu_variables_describe(changes, &step->gpus, step->task_gpus[task],
                           step->request.keeps_all_gpus, step->gpu_variables.items);
    if (step->ticket.gpu_bind.kind != GPU_BIND_NONE && !step->request.keeps_all_gpus)
        describe_slurms_numbers(changes, step, task);
}
