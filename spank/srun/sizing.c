#include "spank/srun/sizing.h"

#include "common/text.h"

/* What each rank should get. */
struct demand {
    unsigned cpus;
    bool counts_cores; /* whether those are cores, and not hardware threads */
};

struct sizing {
    struct relaunch *relaunch;
    const struct wishes *wishes;
    const struct request *request;
    const struct supply *supply;
    unsigned node_count; /* the most that the job can have */
    unsigned task_count;
    struct demand demand;
};

static bool user_sized_the_job(const struct command_line *line, const struct wishes *wishes)
{
    static const enum srun_option sizing[] = {SRUN_EXCLUSIVE,    SRUN_NTASKS_PER_CORE,
                                              SRUN_CPUS_PER_GPU, SRUN_NODE_SHAPE,
                                              SRUN_OVERCOMMIT,   SRUN_CORE_SPEC};

    for (size_t i = 0; i < ARRAY_LENGTH(sizing); i++)
        if (command_line_get(line, sizing[i]))
            return true;
    return wishes->cpus_per_task > 0;
}

/* Slurm cannot be asked for sockets, NUMA domains, caches or certain CPUs, but a whole node has
 * them all. */
static bool needs_whole_nodes(const struct request *request)
{
    return (request->bind_level >= LEVEL_NUMA && request->bind_level <= LEVEL_L3) ||
           request->limits[LEVEL_NUMA] || request->limits[LEVEL_SOCKET] ||
           request->limits[LEVEL_L3] || request->cpus || request->cpu_kind != CPU_KIND_ANY;
}

static struct demand find_demand(const struct request *request, const struct wishes *wishes)
{
    bool one_thread_a_core = request->smt == 1 || wishes->threads_per_core == 1;
    unsigned per_core = request->limits[LEVEL_CORE];

    if (wishes->cpus_per_task)
        return (struct demand){wishes->cpus_per_task, one_thread_a_core};
    if (request->bind_level == LEVEL_THREAD && request->bind_width > 1)
        return (struct demand){request->bind_width, one_thread_a_core};
    if (request->bind_level == LEVEL_THREAD || request->bind_level <= LEVEL_BOARD)
        return (struct demand){1, one_thread_a_core || per_core == 1};
    return (struct demand){request->bind_width, per_core <= 1 || request->bind_width > 1};
}

static unsigned count_room(const struct sizing *sizing, unsigned node)
{
    const struct supplied_node *supplied = &sizing->supply->nodes[node];
    unsigned threads = sizing->demand.counts_cores ? 1 : supplied->threads_per_core;

    return supplied->cores * threads / sizing->demand.cpus;
}

static unsigned long long count_all_room(const struct sizing *sizing)
{
    unsigned long long room = 0;

    for (unsigned node = 0; node < sizing->node_count; node++)
        room += count_room(sizing, node);
    return room;
}

static bool check_core_limit(const struct sizing *sizing, struct error *error)
{
    const struct request *request = sizing->request;
    unsigned width = request->bind_level == LEVEL_CORE ? request->bind_width : 1;
    unsigned long long most = 0;

    for (unsigned node = 0; node < sizing->node_count; node++)
        most += (unsigned long long)(sizing->supply->nodes[node].cores / width) *
                request->limits[LEVEL_CORE];
    if (!request->limits[LEVEL_CORE] || request->oversubscribe || sizing->task_count <= most)
        return true;
    return error_unmet(error,
                       "%u ranks do not fit: %smppr=%u:c allows %llu on the partition's largest "
                       "%u node%s. Ask Slurm for more with --nodes, raise the limit, or add "
                       "%soversubscribe",
                       sizing->task_count, request->prefix, request->limits[LEVEL_CORE], most,
                       sizing->node_count, text_plural(sizing->node_count), request->prefix);
}

static void ask_for_whole_nodes(const struct sizing *sizing)
{
    /* srun refuses --exclusive beside --overlap. */
    if (!command_line_typed(sizing->relaunch->line, SRUN_OVERLAP))
        relaunch_add(sizing->relaunch, SRUN_EXCLUSIVE, NULL);
}

/* For ranks that will have to share CPUs. A second srun launches them, so the job's own number of
 * tasks only sizes it, and we are free to change it unless GPUs go with it. */
static void ask_for_everything(const struct sizing *sizing)
{
    const struct wishes *wishes = sizing->wishes;
    unsigned node_count = wishes->least_nodes ? wishes->most_nodes : sizing->node_count;

    if (node_count > sizing->task_count)
        node_count = sizing->task_count;
    ask_for_whole_nodes(sizing);
    if (wishes->gpus_per_task || wishes->tasks_per_gpu)
        return;
    if (!wishes->least_nodes)
        relaunch_add_number(sizing->relaunch, SRUN_NODES, node_count);
    relaunch_add_number(sizing->relaunch, SRUN_NTASKS, node_count);
    relaunch_add_number(sizing->relaunch, SRUN_NTASKS_PER_NODE, 1);
}

static void ask_for_cores_not_threads(const struct sizing *sizing)
{
    const struct command_line *line = sizing->relaunch->line;
    bool has_smt = sizing->supply->count == 0;

    for (unsigned node = 0; node < sizing->supply->count; node++)
        has_smt |= sizing->supply->nodes[node].threads_per_core > 1;
    if (!has_smt || !sizing->demand.counts_cores || sizing->wishes->threads_per_core == 1)
        return;

    /* The two mean the same. srun ignores the hint beside some options, and remarks on the other
     * where Slurm does no binding of its own. */
    if (command_line_typed(line, SRUN_THREADS_PER_CORE) || command_line_typed(line, SRUN_CPU_BIND))
        relaunch_add_number(sizing->relaunch, SRUN_THREADS_PER_CORE, 1);
    else
        relaunch_add(sizing->relaunch, SRUN_HINT, "nomultithread");
    relaunch_hide_change(sizing->relaunch, SRUN_THREADS_PER_CORE);
}

static void ask_for_width(const struct sizing *sizing)
{
    if (sizing->demand.cpus > 1) {
        relaunch_add_number(sizing->relaunch, SRUN_CPUS_PER_TASK, sizing->demand.cpus);
        relaunch_hide_change(sizing->relaunch, SRUN_CPUS_PER_TASK);
        relaunch_hide_change(sizing->relaunch, SRUN_TRES_PER_TASK);
    }
}

/* Rounds the job up to equal shares, for the same reason. */
static void ask_for_even_shares(const struct sizing *sizing)
{
    const struct request *request = sizing->request;
    const struct wishes *wishes = sizing->wishes;
    unsigned node_limit = request->limits[LEVEL_NODE];
    unsigned node_count = wishes->most_nodes;
    bool spreads = request->map.levels[0] == LEVEL_NODE ||
                   (request->map.levels[0] == LEVEL_BOARD && request->map.levels[1] == LEVEL_NODE);

    for (enum level level = 0; level < LEVEL_L2; level++)
        spreads |= request->limits[level] > 0;
    if (!node_count && node_limit && !request->oversubscribe)
        node_count = (sizing->task_count + node_limit - 1) / node_limit;
    if (!spreads || wishes->tasks_per_node || wishes->tasks_per_gpu || node_count < 2 ||
        wishes->least_nodes != wishes->most_nodes || sizing->task_count <= node_count)
        return;

    unsigned share = (sizing->task_count + node_count - 1) / node_count;
    unsigned rounded = share * node_count;
    if ((node_count <= sizing->supply->count && count_room(sizing, node_count - 1) < share) ||
        (wishes->gpus_per_task && rounded != sizing->task_count))
        return;
    relaunch_add_number(sizing->relaunch, SRUN_NODES, node_count);
    relaunch_add_number(sizing->relaunch, SRUN_NTASKS, rounded);
    relaunch_add_number(sizing->relaunch, SRUN_NTASKS_PER_NODE, share);
}

bool sizing_apply(struct relaunch *relaunch, const struct wishes *wishes,
                  const struct request *request, const struct supply *supply, struct error *error)
{
    unsigned least_nodes = wishes->least_nodes ? wishes->least_nodes : 1;
    struct sizing sizing = {
        .relaunch = relaunch,
        .wishes = wishes,
        .request = request,
        .supply = supply,
        .node_count = wishes->most_nodes && wishes->most_nodes < supply->count ? wishes->most_nodes
                                                                               : supply->count,
        .task_count = wishes->tasks
                          ? wishes->tasks
                          : least_nodes * (wishes->tasks_per_node ? wishes->tasks_per_node : 1),
        .demand = find_demand(request, wishes),
    };

    if (supply->count > 0 && !check_core_limit(&sizing, error))
        return false;

    bool has_room = supply->count == 0 || sizing.task_count <= count_all_room(&sizing);
    bool is_sized = user_sized_the_job(relaunch->line, wishes);
    if (!has_room &&
        (!is_sized || request->oversubscribe || command_line_get(relaunch->line, SRUN_EXCLUSIVE))) {
        ask_for_everything(&sizing);
        return true;
    }
    if (has_room && (!is_sized || wishes->cpus_per_task))
        ask_for_cores_not_threads(&sizing);
    if (!is_sized)
        ask_for_width(&sizing);
    if (!is_sized && needs_whole_nodes(request))
        ask_for_whole_nodes(&sizing);
    ask_for_even_shares(&sizing);
    return true;
}
