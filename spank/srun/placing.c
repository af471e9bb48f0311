#include "spank/srun/placing.h"

#include "affinity/layout/by_hand.h"
#include "affinity/layout/dialogue.h"
#include "common/text.h"
#include "spank/advice.h"
#include "spank/compat.h"
#include "spank/seats.h"
#include "spank/srun/distribution.h"
#include "spank/srun/gpus.h"
#include "spank/srun/ordering.h"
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
    if (placing->wishes->tasks_per_gpu && !command_line_get(placing->line, SRUN_GPU_BIND))
        words_add_format(&relaunch->added, "--gpu-bind=single:%u", placing->wishes->tasks_per_gpu);
    if (placing->wishes->tasks_per_gpu && placing->wishes->tasks &&
        !wishes_name_gpus(placing->line))
        relaunch_add_number(relaunch, SRUN_GPUS,
                            (placing->wishes->tasks - 1) / placing->wishes->tasks_per_gpu + 1);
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

/* Names the node of every rank, or else every node in use. */
static bool name_nodes(struct relaunch *relaunch, const struct layout *layout,
                       const unsigned *counts, bool for_each_rank, struct error *error)
{
    const char **names = calloc(layout->rank_count, sizeof *names);
    size_t count = 0;

    if (!names)
        return error_no_memory(error);
    for (unsigned rank = 0; for_each_rank && rank < layout->rank_count; rank++)
        names[count++] = layout->machines[layout->ranks[rank].node].name;
    for (unsigned node = 0; !for_each_rank && node < layout->node_count; node++)
        if (counts[node] > 0)
            names[count++] = layout->machines[node].name;

    char *path = hosts_write_file(names, count, error);
    bool named = path != NULL;
    if (named)
        relaunch_add(relaunch, SRUN_NODELIST, path);
    free(path);
    free(names);
    return named;
}

static bool add_digests(struct relaunch *relaunch, const struct layout *layout, struct error *error)
{
    uint32_t *digests = calloc(layout->node_count, sizeof *digests);
    char *text = calloc((size_t)layout->node_count * DIGEST_DIGITS + 1, 1);
    bool allocated = digests && text;

    for (unsigned node = 0; allocated && node < layout->node_count; node++)
        digests[node] = TEXT_DIGEST_START;
    for (unsigned rank = 0; allocated && rank < layout->rank_count; rank++) {
        uint32_t *digest = &digests[layout->ranks[rank].node];

        *digest = digest_add_rank(*digest, rank, layout_binding(layout, rank));
    }
    for (size_t node = 0; allocated && node < layout->node_count; node++)
        snprintf(text + node * DIGEST_DIGITS, DIGEST_DIGITS + 1, "%08x", digests[node]);
    variables_set(&relaunch->variables, DIGESTS_VARIABLE, text);
    free(digests);
    free(text);
    return allocated || error_no_memory(error);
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

static bool arrange_as(const struct placing *placing, struct relaunch *relaunch,
                       const struct layout *layout, const unsigned *counts, struct error *error)
{
    static const enum srun_option choosing[] = {SRUN_NODELIST, SRUN_NODEFILE, SRUN_EXCLUDE,
                                                SRUN_RELATIVE};
    struct distribution distribution =
        distribution_choose(layout, counts, estimate_rank_size(placing));
    unsigned used = 0;

    for (unsigned node = 0; node < layout->node_count; node++)
        used += counts[node] > 0;
    /* Whoever gave only --lama-bind, say, has not thought of a map at all. */
    if (used < layout->node_count && !placing->ticket.options.values[OPTION_MAP] &&
        !placing->rankfile)
        slurm_info("lama: the default map fills one node after the other, and uses %u of the %u. "
                   "--lama-map=node spreads the ranks",
                   used, layout->node_count);
    for (size_t i = 0; i < ARRAY_LENGTH(choosing); i++)
        relaunch_drop(relaunch, choosing[i]);
    relaunch_add_number(relaunch, SRUN_NTASKS, layout->rank_count);
    relaunch_add(relaunch, SRUN_DISTRIBUTION, distribution.text);
    if (!relaunch_has_dropped(relaunch, SRUN_GPUS))
        lower_gpu_count(placing, relaunch, counts, layout->node_count);

    if (distribution.is_arbitrary) {
        /* From 23.11.11, -N beside an arbitrary distribution is fatal; its variable is not. */
        relaunch_drop_typed(relaunch, SRUN_NODES);
        relaunch_show(relaunch, "SLURM_ARBITRARY_NODELIST", NULL);
        return name_nodes(relaunch, layout, counts, true, error);
    }
    relaunch_add_number(relaunch, SRUN_NODES, used);
    return may_slurm_choose_nodes(placing, layout->machines) ||
           name_nodes(relaunch, layout, counts, false, error);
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

/* Under the map gpu a node's CPUs depend on GPUs that Slurm has yet to choose: there is no digest.
 */
static bool inform_nodes(struct relaunch *relaunch, const struct request *request,
                         struct layout *layout, struct error *error)
{
    return (!request_reorders(request) ||
            ordering_apply(layout, request, &relaunch->variables, error)) &&
           (request->map.by_gpu || add_digests(relaunch, layout, error)) &&
           (!request->rankfile || seats_send_lists(&relaunch->variables, layout, error));
}

/* For `lama explore`. The request's numbers include what Slurm's own options stand for. */
static _Noreturn void describe_step(const struct request *request, const struct layout *layout)
{
    exit(dialogue_write_step(stdout, request, layout) && fflush(stdout) == 0 ? EXIT_SUCCESS
                                                                             : EXIT_FAILURE);
}

static bool arrange_on_machines(const struct placing *placing, struct relaunch *relaunch,
                                const struct request *request, struct machine *machines,
                                struct error *error)
{
    bool has_gpus =
        !request_wants_gpus(request) || gpus_offer(machines, placing) || error_no_memory(error);
    struct layout *layout = has_gpus ? plan(placing, request, machines, error) : NULL;

    if (layout && placing->only_describes)
        describe_step(request, layout);

    unsigned *counts = layout ? layout_count_per_node(layout) : NULL;
    bool arranged = layout && (counts || error_no_memory(error)) &&
                    inform_nodes(relaunch, request, layout, error) &&
                    arrange_as(placing, relaunch, layout, counts, error);

    free(counts);
    layout_destroy(layout);
    gpus_withdraw(machines, placing->extent);
    return arranged;
}

static bool arrange_by_plan(const struct placing *placing, struct relaunch *relaunch,
                            struct error *error)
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

bool placing_arrange(const struct placing *placing, struct relaunch *relaunch, struct error *error)
{
    ask_for_all_cpus(placing, relaunch);
    relaunch_give_ticket(&relaunch->variables, &placing->ticket);
    if (placing->only_describes || options_choose_nodes(&placing->ticket.options) ||
        (placing->extent->node_count > 1 && placing->extent->task_count != 1))
        return arrange_by_plan(placing, relaunch, error);
    arrange_on_one_node(placing, relaunch);
    return true;
}
