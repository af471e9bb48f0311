#include "spank/srun/placing.h"

#include "affinity/layout/by_hand.h"
#include "affinity/layout/srun_pipe.h"
#include "common/text.h"
#include "spank/advice.h"
#include "spank/compat.h"
#include "spank/seats.h"
#include "spank/srun/distribution.h"
#include "spank/srun/gpus.h"
#include "spank/srun/node_wait.h"
#include "spank/srun/nodelist.h"
#include "spank/srun/ordering.h"
#include "spank/srun/permutation.h"
#include "spank/srun/probe.h"

#include <stdlib.h>
#include <string.h>

/* --overcommit gives the step all the job's CPUs on its nodes, even with -c, and lets it have more
 * tasks than CPUs. The options dropped here would make srun count the tasks again. */
static void ask_for_all_cpus(const struct placing *placing, struct relaunch *relaunch)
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
        relaunch_drop(relaunch, counting[i]);
        relaunch_hide_change(relaunch, counting[i]);
    }
    relaunch_add(relaunch, SRUN_OVERCOMMIT, NULL);
    relaunch_hide_change(relaunch, SRUN_OVERCOMMIT);

    /* What the hint and --ntasks-per-gpu imply. */
    if (placing->wishes->threads_per_core == 1)
        relaunch_show(relaunch, "SLURM_THREADS_PER_CORE", "1");
    gpus_keep_count(placing, relaunch);
}

static void arrange_on_one_node(const struct placing *placing, struct relaunch *relaunch)
{
    const struct extent *extent = placing->extent;
    unsigned task_count = extent->task_count;

    if (task_count == 0) {
        unsigned cpus = placing->job->cpu_count / (unsigned)placing->job->nodes.count;

        task_count =
            cpus > placing->wishes->cpus_per_task ? cpus / placing->wishes->cpus_per_task : 1;
    }
    relaunch_add_number(relaunch, SRUN_NODES, 1);
    relaunch_add_number(relaunch, SRUN_NTASKS, task_count);
}

/* Slurm gives a node no more tasks than its GPUs serve. */
static unsigned count_ranks_for_gpus(const struct wishes *wishes, unsigned gpu_count)
{
    if (wishes->gpus_per_task)
        return gpu_count / wishes->gpus_per_task;
    return gpu_count * wishes->tasks_per_gpu;
}

static struct machine *list_machines(const struct placing *placing, const struct survey *survey,
                                     const struct request *request)
{
    const struct extent *extent = placing->extent;
    struct machine *machines = calloc(extent->candidates.count, sizeof *machines);

    for (size_t i = 0; machines && i < extent->candidates.count; i++) {
        machines[i] = *survey_find(survey, extent->candidates.items[i]);
        if (!request->oversubscribe)
            machines[i].most_ranks =
                count_ranks_for_gpus(placing->wishes, extent_count_gpus(extent, i));
    }
    return machines;
}

/* With -c and no -n, srun fills the job's CPUs. */
static unsigned count_filling_tasks(const struct placing *placing, const struct machine *machines)
{
    unsigned threads_per_core = placing->wishes->threads_per_core;
    unsigned count = 0;

    for (unsigned node = 0; node < placing->extent->node_count; node++) {
        const struct machine *machine = &machines[node];
        unsigned cpus = (unsigned)hwloc_bitmap_weight(machine->allowed_cpus);
        unsigned cores =
            topology_count_objects(machine->topology, LEVEL_CORE, machine->allowed_cpus);

        if (threads_per_core && cores * threads_per_core < cpus)
            cpus = cores * threads_per_core;
        count += cpus / placing->wishes->cpus_per_task;
    }
    return count > placing->extent->node_count ? count : placing->extent->node_count;
}

/* If it makes no difference which candidates the step gets, Slurm can choose idle ones, and steps
 * that use a part of the job can run side by side. */
static bool may_slurm_choose_nodes(const struct placing *placing, const struct machine *machines)
{
    const struct extent *extent = placing->extent;

    for (size_t i = 1; i < extent->candidates.count; i++)
        if (machines[i].topology != machines[0].topology ||
            !hwloc_bitmap_isequal(extent->gpus[i], extent->gpus[0]) ||
            !hwloc_bitmap_isequal(machines[i].allowed_cpus, machines[0].allowed_cpus))
            return false;
    return !placing->rankfile && extent->candidates.count == placing->job->nodes.count &&
           extent->node_count < extent->candidates.count;
}

/* --gpus counts over all nodes, so a step that leaves nodes out must ask for fewer. */
static void lower_gpu_count(const struct placing *placing, struct relaunch *relaunch,
                            const unsigned *counts, unsigned node_count)
{
    const char *wished = command_line_get(placing->line, SRUN_GPUS);
    unsigned present = 0;

    for (unsigned node = 0; node < node_count; node++)
        present += counts[node] > 0 ? extent_count_gpus(placing->extent, node) : 0;
    if (present > 0 && wishes_count_gpus(wished) > present) {
        relaunch_add_number(relaunch, SRUN_GPUS, present);
        relaunch_hide_change(relaunch, SRUN_GPUS);
    }
}

/* The most cores that the controller may reckon for a task when it fills a node; 0 if unknown. */
static unsigned estimate_rank_size(const struct placing *placing)
{
    const struct command_line *line = placing->line;

    if (command_line_get(line, SRUN_NTASKS_PER_SOCKET) ||
        (placing->wishes->job_id && command_line_typed(line, SRUN_MEMORY)))
        return 0;
    return placing->wishes->cpus_per_task ? placing->wishes->cpus_per_task : 1;
}

/* From 26.05, a topology plugin decides in which order block fills the nodes. */
static bool block_keeps_order(unsigned used_nodes)
{
    return !SLURM_AT_LEAST(26, 5) || used_nodes == 1;
}

static bool arrange_as(struct placing *placing, struct relaunch *relaunch,
                       const struct layout *layout, const unsigned *counts, struct error *error)
{
    bool takes_any_nodes = may_slurm_choose_nodes(placing, layout->machines);
    unsigned used = 0;

    for (unsigned node = 0; node < layout->node_count; node++)
        used += counts[node] > 0;
    /* Whoever gave only --lama-bind, say, has not thought of a map at all. */
    if (used < layout->node_count && !placing->ticket.options.values[OPTION_MAP] &&
        !placing->rankfile)
        slurm_info("lama: the default map fills one node after the other, and uses %u of the %u. "
                   "--lama-map=node spreads the ranks",
                   used, layout->node_count);
    nodelist_drop_choice(relaunch);
    relaunch_add_number(relaunch, SRUN_NTASKS, layout->rank_count);
    if (!relaunch_has_dropped(relaunch, SRUN_GPUS))
        lower_gpu_count(placing, relaunch, counts, layout->node_count);

    struct distribution distribution = distribution_choose(
        layout, counts, estimate_rank_size(placing), takes_any_nodes || block_keeps_order(used));
    placing->ticket.digest_scope.has_host = distribution.is_arbitrary || !takes_any_nodes;
    if (!distribution.is_arbitrary) {
        relaunch_add(relaunch, SRUN_DISTRIBUTION, distribution.text);
        relaunch_add_number(relaunch, SRUN_NODES, used);
        if (takes_any_nodes || used == placing->job->nodes.count)
            return true;
    }
    /* A stand-alone srun has only just been given its nodes. */
    return (!placing->wishes->job_id ||
            nodes_wait(&placing->extent->candidates, placing->line, error)) &&
           (distribution.is_arbitrary ? nodelist_add_each_rank(relaunch, layout, error)
                                      : nodelist_add_used(relaunch, layout, counts, error));
}

static struct layout *plan(const struct placing *placing, const struct request *request,
                           const struct machine *machines, struct error *error)
{
    const struct extent *extent = placing->extent;

    if (placing->rankfile)
        return layout_from_rankfile(request, placing->rankfile, machines,
                                    (unsigned)extent->candidates.count, extent->task_count, error);

    unsigned task_count =
        extent->task_count ? extent->task_count : count_filling_tasks(placing, machines);
    struct layout *layout = layout_create(request, machines, extent->node_count, task_count, error);
    if (!layout)
        advice_append(error, &placing->ticket, request, machines, extent->node_count, task_count);
    return layout;
}

/* Only srun sees the nodes that the map `gpu` leaves without a rank. */
static void warn_of_idle_gpus(struct placing *placing, const struct request *request,
                              const struct layout *layout, const unsigned *counts)
{
    enum gpu_bind_kind binding = placing->ticket.gpu_bind.kind;
    struct error warning;
    unsigned count = 0;
    unsigned used = 0;

    if (!request->map.by_gpu || request->keeps_all_gpus || binding == GPU_BIND_PER_TASK ||
        placing->wishes->gpus_per_task || placing->ticket.slurm_binds_gpus)
        return;
    for (unsigned node = 0; node < layout->node_count; node++) {
        unsigned own = machine_count_gpus(&layout->machines[node]);

        count += own;
        used += own < counts[node] ? own : counts[node];
    }

    /* A total that does not divide among the nodes has been rounded up. */
    unsigned total = wishes_count_gpus(command_line_get(placing->line, SRUN_GPUS));
    count = total >= used && total < count ? total : count;
    placing->ticket.warned_of_gpus = true;
    if (advice_on_idle_gpus(&warning, request, count - used, count, ""))
        slurm_spank_log("lama: warning: %s", warning.text);
}

/* Under the map `gpu`, a node's CPUs depend on GPUs that Slurm has yet to choose. */
static bool follow_plan(struct placing *placing, struct relaunch *relaunch,
                        const struct request *request, struct layout *layout, struct error *error)
{
    unsigned *counts = layout_count_per_node(layout);
    bool followed = (counts || error_no_memory(error)) &&
                    (!request_reorders(request) ||
                     ordering_apply(layout, request, &relaunch->variables, error)) &&
                    (!request->rankfile || seats_send_lists(&relaunch->variables, layout, error)) &&
                    arrange_as(placing, relaunch, layout, counts, error);

    placing->ticket.digest_scope.lacks_cpus = request->map.by_gpu;
    if (followed) {
        relaunch_give_digests(relaunch, layout, placing->ticket.digest_scope);
        warn_of_idle_gpus(placing, request, layout, counts);
    }
    free(counts);
    return followed;
}

/* For `lama explore`. The request's numbers include what Slurm's own options stand for. */
static _Noreturn void describe_step(const struct request *request, const struct layout *layout)
{
    exit(srun_pipe_write_step(stdout, request, layout) && fflush(stdout) == 0 ? EXIT_SUCCESS
                                                                              : EXIT_FAILURE);
}

static bool arrange_on_machines(struct placing *placing, struct relaunch *relaunch,
                                const struct request *request, struct machine *machines,
                                struct error *error)
{
    bool has_gpus =
        !request_wants_gpus(request) || gpus_offer(machines, placing) || error_no_memory(error);
    struct layout *layout = has_gpus ? plan(placing, request, machines, error) : NULL;

    if (layout && placing->only_describes)
        describe_step(request, layout);

    bool arranged = layout && follow_plan(placing, relaunch, request, layout, error);
    layout_destroy(layout);
    gpus_withdraw(machines, placing->extent);
    return arranged;
}

static bool arrange_by_plan(struct placing *placing, struct relaunch *relaunch, struct error *error)
{
    struct survey survey = {0};
    struct request request;
    bool arranged = false;

    if (placing->extent->node_count > MOST_PLANNED_NODES)
        return error_unmet(error,
                           "a map is limited to %d nodes. With a --distribution of your "
                           "own, it applies within each of any number",
                           MOST_PLANNED_NODES);
    if (!ticket_make_request(&placing->ticket, &request, error))
        return false;
    if (request.map.by_gpu)
        gpus_ask_evenly(placing, relaunch);
    survey.has_devices = request_wants_devices(&request);
    if (probe_nodes(&survey, placing->job, &placing->extent->candidates, placing->line,
                    placing->probe_seconds, error)) {
        struct machine *machines = list_machines(placing, &survey, &request);

        arranged = machines ? arrange_on_machines(placing, relaunch, &request, machines, error)
                            : error_no_memory(error);
        free(machines);
    }
    survey_clear(&survey);
    request_clear(&request);
    return arranged;
}

static bool arrange_nodes(struct placing *placing, struct relaunch *relaunch, struct error *error)
{
    bool chooses_nodes = options_choose_nodes(&placing->ticket.options);

    if (!placing->extent)
        return !chooses_nodes || permutation_arrange(placing, relaunch, error);
    ask_for_all_cpus(placing, relaunch);
    if (placing->only_describes || chooses_nodes ||
        (placing->extent->node_count > 1 && placing->extent->task_count != 1))
        return arrange_by_plan(placing, relaunch, error);
    arrange_on_one_node(placing, relaunch);
    return true;
}

bool placing_arrange(struct placing *placing, struct relaunch *relaunch, struct error *error)
{
    gpus_take_over_binding(placing, relaunch);
    if (!arrange_nodes(placing, relaunch, error))
        return false;
    relaunch_give_ticket(&relaunch->variables, &placing->ticket);
    return true;
}
