#include "spank/decide/placing.h"

#include "affinity/layout/by_hand.h"
#include "affinity/layout/engine.h"
#include "affinity/layout/job_pipe.h"
#include "affinity/layout/srun_pipe.h"
#include "common/text.h"
#include "spank/advice.h"
#include "spank/compat.h"
#include "spank/decide/description.h"
#include "spank/decide/distribution.h"
#include "spank/decide/gpus.h"
#include "spank/decide/machines.h"
#include "spank/decide/nodelist.h"
#include "spank/decide/ordering.h"
#include "spank/decide/permutation.h"
#include "spank/decide/rankfile_job.h"
#include "spank/task_masks.h"

#include <stdlib.h>
#include <string.h>

/* --overcommit gives the step all the job's CPUs on its nodes, even with -c, and lets it have more
 * tasks than CPUs. The options dropped here would make srun count the tasks again. */
static void ask_for_all_cpus(struct inner_step *step)
{
    static const enum srun_option counting[] = {SRUN_NTASKS_PER_NODE,
                                                SRUN_NTASKS_PER_SOCKET,
                                                SRUN_NTASKS_PER_CORE,
                                                SRUN_NTASKS_PER_GPU,
                                                SRUN_CPUS_PER_GPU,
                                                SRUN_THREADS_PER_CORE,
                                                SRUN_HINT,
                                                SRUN_DISTRIBUTION};

    for (size_t i = 0; i < ARRAY_LENGTH(counting); i++) {
        relaunch_drop(&step->relaunch, counting[i]);
        relaunch_hide_change(&step->relaunch, counting[i]);
    }
    relaunch_add(&step->relaunch, SRUN_OVERCOMMIT, NULL);
    relaunch_hide_change(&step->relaunch, SRUN_OVERCOMMIT);

    /* What the hint and --ntasks-per-gpu imply. */
    if (step->srun->threads_per_core == 1)
        relaunch_show(&step->relaunch, "SLURM_THREADS_PER_CORE", "1");
    gpus_keep_count(step);
}

static void arrange_on_one_node(struct inner_step *step)
{
    const struct step_size *size = step->size;
    unsigned task_count = size->task_count;

    if (task_count == 0) {
        unsigned cpus = step->facts->job.cpu_count / (unsigned)step->facts->job.nodes.count;

        task_count = cpus > step->srun->cpus_per_task ? cpus / step->srun->cpus_per_task : 1;
    }
    relaunch_add_number(&step->relaunch, SRUN_NODES, 1);
    relaunch_add_number(&step->relaunch, SRUN_NTASKS, task_count);
}

/* With -c and no -n, srun fills the job's CPUs. */
static unsigned count_filling_tasks(const struct inner_step *step, const struct machine *machines)
{
    unsigned threads_per_core = step->srun->threads_per_core;
    unsigned count = 0;

    for (unsigned node = 0; node < step->size->node_count; node++) {
        const struct machine *machine = &machines[node];
        unsigned cpus = (unsigned)hwloc_bitmap_weight(machine->allowed_cpus);
        unsigned cores =
            topology_count_objects(machine->topology, LEVEL_CORE, machine->allowed_cpus);

        if (threads_per_core && cores * threads_per_core < cpus)
            cpus = cores * threads_per_core;
        count += cpus / step->srun->cpus_per_task;
    }
    return count > step->size->node_count ? count : step->size->node_count;
}

static bool takes_part(const struct inner_step *step)
{
    return step->ticket.options.values[OPTION_PART] != NULL;
}

/* If it makes no difference which candidates the step gets, Slurm can choose idle ones, and steps
 * that use some of the job's nodes can run side by side. To Slurm, no node is busy with the parts
 * of other runs. */
static bool may_slurm_choose_nodes(const struct inner_step *step, const struct machine *machines)
{
    const struct step_size *size = step->size;

    for (size_t i = 1; i < size->candidates.count; i++)
        if (machines[i].topology != machines[0].topology ||
            !hwloc_bitmap_isequal(size->gpus[i], size->gpus[0]) ||
            !hwloc_bitmap_isequal(machines[i].allowed_cpus, machines[0].allowed_cpus))
            return false;
    return !step->ticket.options.values[OPTION_RANKFILE] && !takes_part(step) &&
           !step->is_component && size->candidates.count == step->facts->job.nodes.count &&
           size->node_count < size->candidates.count;
}

/* --gpus counts over all nodes, so a step that leaves nodes out must ask for fewer. */
static void lower_gpu_count(struct inner_step *step, const unsigned *counts, unsigned node_count)
{
    const char *asked = command_line_get(step->line, SRUN_GPUS);
    unsigned present = 0;

    for (unsigned node = 0; node < node_count; node++)
        present += counts[node] > 0 ? step_size_count_gpus(step->size, node) : 0;
    if (present > 0 && srun_count_gpus(asked) > present) {
        relaunch_add_number(&step->relaunch, SRUN_GPUS, present);
        relaunch_hide_change(&step->relaunch, SRUN_GPUS);
    }
}

/* The most cores that the controller may reckon for a task when it fills a node; 0 if unknown. */
static unsigned estimate_rank_size(const struct inner_step *step)
{
    const struct command_line *line = step->line;

    if (command_line_get(line, SRUN_NTASKS_PER_SOCKET) ||
        (step->srun->job_id && command_line_typed(line, SRUN_MEMORY)))
        return 0;
    return step->srun->cpus_per_task ? step->srun->cpus_per_task : 1;
}

/* From 26.05, a topology plugin decides in which order block fills the nodes. */
static bool block_keeps_order(unsigned used_nodes)
{
    return !SLURM_AT_LEAST(26, 5) || used_nodes == 1;
}

static void arrange_as(struct inner_step *step, const struct layout *layout, const unsigned *counts)
{
    bool takes_any_nodes = may_slurm_choose_nodes(step, layout->machines);
    unsigned used = 0;

    for (unsigned node = 0; node < layout->node_count; node++)
        used += counts[node] > 0;
    /* Whoever gave only --lama-bind, say, has not thought of a map at all. */
    if (used < layout->node_count && !step->ticket.options.values[OPTION_MAP] &&
        !step->ticket.options.values[OPTION_RANKFILE])
        words_add_format(&step->decision->notes,
                         "the default map fills one node after the other, and uses %u of the %u. "
                         "--lama-map=node spreads the ranks",
                         used, layout->node_count);
    if (takes_part(step) && used < step->size->candidates.count && !step->srun->lists_nodes)
        words_add_format(&step->decision->notes,
                         "this part is taken from %s on. A run with the same part needs other "
                         "nodes, by --relative or --nodelist",
                         layout_machine(layout, 0)->name);
    nodelist_drop_choice(&step->relaunch);
    relaunch_add_number(&step->relaunch, SRUN_NTASKS, layout->rank_count);
    if (!relaunch_has_dropped(&step->relaunch, SRUN_GPUS))
        lower_gpu_count(step, counts, layout->node_count);

    struct distribution distribution = distribution_choose(
        layout, counts, estimate_rank_size(step), takes_any_nodes || block_keeps_order(used));
    step->ticket.digest_scope.has_host = distribution.is_arbitrary || !takes_any_nodes;
    if (!distribution.is_arbitrary) {
        relaunch_add(&step->relaunch, SRUN_DISTRIBUTION, distribution.text);
        relaunch_add_number(&step->relaunch, SRUN_NODES, used);
        if (takes_any_nodes || used == step->facts->job.nodes.count)
            return;
    }
    /* A stand-alone srun has only just been given its nodes. */
    if (step->srun->job_id)
        decision_set_nodes(step->decision, &step->size->candidates);
    if (distribution.is_arbitrary)
        nodelist_add_each_rank(&step->relaunch, layout);
    else
        nodelist_add_used(&step->relaunch, layout, counts);
}

static struct layout *plan_by_rankfile(const struct inner_step *step, const struct request *request,
                                       const struct machine *machines, struct error *error)
{
    struct rankfile rankfile;
    struct layout *layout = rankfile_job_resolve(&rankfile, step, error)
                                ? layout_from_rankfile(request, &rankfile, machines,
                                                       (unsigned)step->size->candidates.count,
                                                       step->size->task_count, error)
                                : NULL;

    free(rankfile.entries);
    return layout;
}

static struct layout *plan_by_map(const struct inner_step *step, const struct request *request,
                                  const struct machine *machines, struct error *error)
{
    const struct step_size *size = step->size;
    unsigned task_count = size->task_count ? size->task_count : count_filling_tasks(step, machines);
    struct layout *layout = layout_create(request, machines, size->node_count, task_count, error);
    if (!layout)
        advice_append(error, &step->ticket, request, machines, size->node_count, task_count);
    return layout;
}

/* Only srun sees the nodes that the map `gpu` leaves without a rank. */
static void warn_of_idle_gpus(struct inner_step *step, const struct request *request,
                              const struct layout *layout)
{
    enum gpu_bind_kind binding = step->ticket.gpu_bind.kind;
    struct error warning;
    unsigned count = 0;
    unsigned used;

    if (request->map.kind != MAP_GPU || !request_minds_idle_gpus(request) ||
        !layout_count_used_gpus(layout, &used) || binding == GPU_BIND_PER_TASK ||
        step->srun->gpus_per_task || step->ticket.slurm_binds_gpus)
        return;
    for (unsigned node = 0; node < layout->node_count; node++)
        count += machine_count_gpus(&layout->machines[node]);

    /* A total that does not divide among the nodes has been rounded up. */
    unsigned total = srun_count_gpus(command_line_get(step->line, SRUN_GPUS));
    count = total >= used && total < count ? total : count;
    step->ticket.warned_of_gpus = true;
    if (advice_on_idle_gpus(&warning, request, count - used, count, ""))
        words_add(&step->decision->warnings, warning.text);
}

/* Under the map `gpu`, a node's CPUs depend on GPUs that Slurm has yet to choose. */
static bool follow_plan(struct inner_step *step, const struct request *request,
                        struct layout *layout, struct error *error)
{
    if (request_reorders(request) && !ordering_apply(step, layout, request, error))
        return false;
    if (request->rankfile && !task_masks_send_lists(&step->relaunch.variables, layout, error))
        return false;

    unsigned *counts = layout_count_per_node(layout);
    if (!counts)
        return error_no_memory(error);
    arrange_as(step, layout, counts);
    step->ticket.digest_scope.lacks_cpus = request_maps_by_gpu(request);
    relaunch_give_digests(&step->relaunch, layout, step->ticket.digest_scope);
    warn_of_idle_gpus(step, request, layout);
    free(counts);
    return true;
}

static bool arrange_by_plan(struct inner_step *step, const struct request *request,
                            struct error *error)
{
    if (step->size->node_count > MOST_PLANNED_NODES)
        return error_unmet(error,
                           "a map is limited to %d nodes. With a --distribution of your "
                           "own, it applies within each of any number",
                           MOST_PLANNED_NODES);
    if (step->only_describes &&
        text_is_word(variables_get(step->line->variables, DESCRIBE_VARIABLE), DESCRIBE_JOB))
        return description_of_job(step, request, error);
    if (request_maps_by_gpu(request))
        gpus_ask_evenly(step);

    struct machine *machines = machines_list(step, request, request_wants_gpus(request), error);
    struct layout *layout =
        machines
            ? (request->rankfile ? plan_by_rankfile : plan_by_map)(step, request, machines, error)
            : NULL;
    bool arranged =
        layout && (step->only_describes ? description_of_step(step->decision, request, layout)
                                        : follow_plan(step, request, layout, error));
    layout_destroy(layout);
    machines_free(machines, step);
    return arranged;
}

/* One node can refuse for itself, before any task starts; but not for the other components. */
static bool must_plan(const struct inner_step *step)
{
    const struct step_size *size = step->size;

    if (step->only_describes || options_choose_nodes(&step->ticket.options))
        return true;
    return size && ((size->node_count > 1 && size->task_count != 1) || step->is_component ||
                    (takes_part(step) && size->candidates.count > 1));
}

static bool arrange_nodes(struct inner_step *step, struct error *error)
{
    const struct step_size *size = step->size;
    bool needs_plan = must_plan(step);
    struct request request;

    if (size)
        ask_for_all_cpus(step);
    if (size && !needs_plan)
        arrange_on_one_node(step);
    if (!needs_plan)
        return true;
    if (!ticket_make_request(&step->ticket, &request, error))
        return false;
    /* A step that may lack GPUs is planned without them, which changes no rank's CPUs. */
    if (step->ticket.gpus_are_optional)
        request.gpu_count = 0;
    step->decision->with_devices = request_wants_devices(&request);

    bool arranged = (size ? arrange_by_plan : permutation_arrange)(step, &request, error);
    request_clear(&request);
    return arranged;
}

bool placing_arrange(struct inner_step *step, struct error *error)
{
    if (!step->ticket.keeps_cpus && step->ticket.kind != TICKET_REPORT)
        gpus_take_over_binding(step);
    if ((takes_part(step) && step->srun->job_id && !gpus_check_all_are_asked(step, error)) ||
        !arrange_nodes(step, error))
        return false;
    relaunch_give_ticket(&step->relaunch.variables, &step->ticket);
    return true;
}
