#include "spank/node/gpus.h"

#include "affinity/bind/changes.h"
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

    /* A default serves every step, so it must not cost those without GPUs a call to the controller.
     */
    if (!list && step->ticket.gpus_are_optional)
        step->request.gpu_count = 0;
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

/* Slurm's `single` is the engine's choice of the nearest GPU. Its `closest` would not keep to a
 * part. */
static void imply_choice(struct request *request, enum gpu_bind_kind kind)
{
    if (request_gives_gpus(request))
        return;
    if (kind == GPU_BIND_SINGLE)
        request->gpu_count = 1;
    if (kind == GPU_BIND_CLOSEST && request->part_count)
        request->gpu_count = ALL_DEVICES;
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

    if (step->ticket.gpus_are_optional && !topology_find_gpu(topology, 0))
        step->request.gpu_count = 0;
    if (!found || (request_wants_gpus(&step->request) &&
                   !visible_gpus_require_places(&step->gpus, topology, error)))
        return false;
    step->machine.gpus = step->gpus.devices;
    if (step->gpus.count == 0 || !step->gpu_numbers)
        *bind = (struct gpu_bind){GPU_BIND_NONE};
    for (unsigned i = 0; i <= step->request.role_count; i++)
        imply_choice(request_role(&step->request, i), bind->kind);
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
           (step->ticket.gpu_bind.kind == GPU_BIND_PER_TASK && request_maps_by_gpu(&step->request));
}

bool gpus_lead(const struct step *step)
{
    return request_maps_by_gpu(&step->request) && are_named(step);
}

/* By Slurm's options. `closest` leaves a task those that our own options have given it. */
static bool choose_for_task(const struct step *step, unsigned task, hwloc_bitmap_t own,
                            hwloc_bitmap_t taken)
{
    struct gpu_bind bind = step->ticket.gpu_bind;

    if (are_named(step)) {
        gpu_bind_name(own, bind, task, step->gpus.count,
                      step->gpus.counts_from_zero ? NULL : step->gpu_numbers);
        return !hwloc_bitmap_iszero(own);
    }
    if (bind.kind == GPU_BIND_PER_TASK)
        return gpu_bind_find_nearest(own, step->layout, task, bind.count, taken);
    if (step->layout->ranks[task].gpus)
        return hwloc_bitmap_copy(own, step->layout->ranks[task].gpus) == 0;
    return gpu_bind_find_nearest(own, step->layout, task, 0, NULL);
}

static void free_choice(const struct step *step, hwloc_bitmap_t *choice)
{
    for (unsigned task = 0; choice && task < step->task_count; task++)
        hwloc_bitmap_free(choice[task]);
    free(choice);
}

/* The GPUs of each task; NULL without memory. */
static hwloc_bitmap_t *choose_for_tasks(const struct step *step, struct error *error)
{
    hwloc_bitmap_t *choice = calloc(step->task_count + 1, sizeof(hwloc_bitmap_t));
    hwloc_bitmap_t taken = hwloc_bitmap_alloc();
    bool chosen = choice && taken;

    for (unsigned task = 0; chosen && task < step->task_count; task++)
        chosen = (choice[task] = hwloc_bitmap_alloc()) &&
                 choose_for_task(step, task, choice[task], taken);
    hwloc_bitmap_free(taken);
    if (chosen)
        return choice;
    free_choice(step, choice);
    error_no_memory(error);
    return NULL;
}

struct layout *gpus_place_beside(const struct step *step, struct error *error)
{
    struct node_tasks tasks = {step->task_count, step->ranks, choose_for_tasks(step, error)};
    struct layout *layout =
        tasks.gpus ? layout_create_on_node(&step->request, &step->machine, &tasks, error) : NULL;

    free_choice(step, tasks.gpus);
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

static bool is_beside_gpu(const struct step *step, unsigned task)
{
    return step_find_role(step, task)->map.kind == MAP_GPU;
}

static bool warn_of_far_gpu(struct step *step)
{
    hwloc_bitmap_t nearest = hwloc_bitmap_alloc();
    bool is_far = false;

    for (unsigned task = 0; nearest && !is_far && task < step->task_count; task++) {
        hwloc_const_bitmap_t own = step->layout->ranks[task].gpus;

        hwloc_bitmap_zero(nearest);
        is_far = own && step->ticket.gpu_bind.kind != GPU_BIND_NONE && !is_beside_gpu(step, task) &&
                 gpu_bind_find_nearest(nearest, step->layout, task, 0, NULL) &&
                 !hwloc_bitmap_intersects(nearest, own);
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

static bool shares_socket(const struct step *step, unsigned task, const struct device *gpu)
{
    const struct topology *topology = step->machine.topology;
    struct span own = gpu->surroundings[gpu->surroundings[0].count == 0];

    for (struct span socket = {0};
         topology_next_object(topology, LEVEL_SOCKET, topology_rows(topology), &socket);)
        if (socket.first < own.first + own.count && own.first < socket.first + socket.count &&
            topology_has_any(topology, socket, layout_binding(step->layout, task)->cpus))
            return true;
    return false;
}

static bool is_on_other_socket(const struct step *step, unsigned task)
{
    for (int gpu = -1; (gpu = hwloc_bitmap_next(step->layout->ranks[task].gpus, gpu)) >= 0;)
        if (shares_socket(step, task, step->gpus.devices[gpu]))
            return false;
    return true;
}

/* The map `gpu` goes farther from a GPU where the step lacks the cores beside it. */
static bool warn_of_far_cores(struct step *step)
{
    for (unsigned task = 0; task < step->task_count; task++)
        if (is_beside_gpu(step, task) && is_on_other_socket(step, task))
            return error_format(&step->warning, ERROR_UNMET,
                                "rank %u is on another socket than its GPU, as the step has too "
                                "few cores beside that. Ask for whole nodes with all their GPUs, "
                                "or for fewer CPUs a rank",
                                step->ranks[task]) != NULL;
    return false;
}

/* The last node has the fewest tasks, and speaks for the step, unless it has only ranks of a role
 * without GPUs. */
static void warn_of_idle_gpus(struct step *step)
{
    unsigned used;

    if (step->node_number + 1 == step->node_count && !step->ticket.warned_of_gpus &&
        !step->gpus_are_slurms && request_minds_idle_gpus(&step->request) &&
        layout_count_used_gpus(step->layout, &used) && used > 0)
        advice_on_idle_gpus(&step->warning, &step->request, step->gpus.count - used,
                            step->gpus.count, " on this node");
}

static bool follow_slurms_options(struct step *step, struct error *error)
{
    hwloc_bitmap_t *choice = choose_for_tasks(step, error);
    bool given = choice && layout_give_gpus(step->layout, &step->request, choice, error);

    free_choice(step, choice);
    return given;
}

bool gpus_give_to_tasks(struct step *step, struct error *error)
{
    if (!gpus_matter(step) && step->request.part_count > 1 && step->node_number == 0 &&
        variables_get(step_variables(step), "SLURM_STEP_GPUS"))
        error_unmet(&step->warning,
                    "this part sees the other parts' GPUs too. If it uses any, add " OPTION_PREFIX
                    "gpu=nearest");
    if (!gpus_matter(step) || step->gpus.count == 0)
        return true;
    /* Slurm chooses for the very CPUs that the tasks keep, and does not say what. */
    if (step->gpus_are_slurms && gpu_bind_follows_cpus(step->ticket.gpu_bind)) {
        layout_drop_gpus(step->layout);
        return true;
    }
    if (step->ticket.gpu_bind.kind != GPU_BIND_NONE && !gpus_lead(step) &&
        !follow_slurms_options(step, error))
        return false;
    if (step->gpus_are_slurms && step->ticket.keeps_cpus)
        return true;
    if (!*step->warning.text && !warn_of_unknown_places(step) && !warn_of_far_cores(step) &&
        !warn_of_far_gpu(step))
        warn_of_idle_gpus(step);
    return true;
}

/* As Slurm has it for a task whose GPUs it binds: with commas, and never a range. */
static void describe_slurms_numbers(struct words *changes, const struct step *step,
                                    hwloc_const_bitmap_t own)
{
    struct words numbers = {0};
    unsigned gpu = 0;

    for (int number = -1; (number = hwloc_bitmap_next(step->gpu_numbers, number)) >= 0;)
        if (hwloc_bitmap_isset(own, gpu++))
            words_add_format(&numbers, "%d", number);
    changes_add_list(changes, "SLURM_STEP_GPUS", &numbers);
}

/* NULL where Slurm's variables are left alone. */
static hwloc_const_bitmap_t find_own(const struct step *step, unsigned task)
{
    return step->gpus_are_slurms ? NULL : step->layout->ranks[task].gpus;
}

void gpus_describe(struct words *changes, const struct step *step, unsigned task)
{
    hwloc_const_bitmap_t own = find_own(step, task);
    bool keeps_all = step_find_role(step, task)->keeps_all_gpus;

    if (!own)
        return;
    /* First undo any choice that Slurm has made for the task's former CPUs. Under
     * --gpu-bind=none, Slurm 22.05 has removed its variables altogether. */
    words_add_all(changes, step->gpu_variables.items);
    gpu_variables_describe(changes, &step->gpus, own, keeps_all, step->gpu_variables.items);
    if (step->ticket.gpu_bind.kind != GPU_BIND_NONE && !keeps_all)
        describe_slurms_numbers(changes, step, own);
}

unsigned gpus_find_local_rank(const struct step *step, unsigned task, bool is_placed)
{
    hwloc_const_bitmap_t own = is_placed ? find_own(step, task) : NULL;
    const char *seen = variables_get(step_variables(step), "SLURM_STEP_GPUS");
    unsigned seen_count = 1;

    if (own)
        return step->gpus.positions[layout_find_main_gpu(step->layout, task)];
    if (step->ticket.gpu_bind.kind == GPU_BIND_NONE || !step->ticket.slurm_binds_gpus)
        return task;
    /* Slurm shows the task only its own GPUs, which under `closest` its neighbours see too. */
    for (; step->ticket.gpu_bind.kind == GPU_BIND_CLOSEST && seen && *seen; seen++)
        seen_count += *seen == ',';
    return task % seen_count;
}
