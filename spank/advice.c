#include "spank/advice.h"

#include "spank/choice.h"

static void append_derived_options(struct error *error, const struct ticket *ticket,
                                   const struct request *request)
{
    if (ticket->cpus_per_task && !ticket->options.values[OPTION_BIND])
        error_append(error, ". Here --cpus-per-task=%u stands for " OPTION_PREFIX "bind=%uh",
                     ticket->cpus_per_task, ticket->cpus_per_task);
    if (ticket->tasks_per_node && ticket->tasks_per_node == request->limits[LEVEL_NODE])
        error_append(error, ". Here --ntasks-per-node=%u stands for " OPTION_PREFIX "mppr=%u:n",
                     ticket->tasks_per_node, ticket->tasks_per_node);
    else if (ticket->tasks_per_node && request->limits[LEVEL_NODE])
        error_append(error, ". Here " OPTION_PREFIX "mppr=%u:n is below --ntasks-per-node=%u",
                     request->limits[LEVEL_NODE], ticket->tasks_per_node);
    if (ticket->threads_per_core && !ticket->options.values[OPTION_SMT])
        error_append(error,
                     ". Here --hint or --threads-per-core stands for " OPTION_PREFIX "smt=%u",
                     ticket->threads_per_core);
}

/* Slurm counts hardware threads, and hands out whole cores. */
static unsigned count_cpus_per_rank(const struct request *request, const struct ticket *ticket,
                                    const struct topology *topology)
{
    unsigned threads = topology->thread_count / topology->object_counts[LEVEL_CORE];
    unsigned used = request->smt && request->smt < threads ? request->smt : threads;
    unsigned counted = ticket->threads_per_core ? used : threads;

    if (request->bind_level == LEVEL_THREAD)
        return (request->bind_width + used - 1) / used * counted;
    return request->bind_width * counted;
}

static unsigned count_all_cores(const struct machine *machines, unsigned node_count)
{
    unsigned count = 0;

    for (unsigned i = 0; i < node_count; i++)
        count += machines[i].topology->object_counts[LEVEL_CORE];
    return count;
}

void advice_append(struct error *error, const struct ticket *ticket, const struct request *request,
                   const struct machine *machines, unsigned node_count, unsigned rank_count)
{
    bool binds_cores = request->map.kind == MAP_LEVELS && request->bind_level >= LEVEL_L2 &&
                       !request->spare_count && !request->part_count && !request->role_count;

    if (!error->lacks_room)
        return;
    append_derived_options(error, ticket, request);
    if (machines[0].most_ranks && machines[0].most_ranks != ticket->tasks_per_node)
        error_append(error, ". A node takes only as many ranks as its GPUs serve");
    if (error->lacks_nodes)
        return;
    if (machines_are_whole(machines, node_count)) {
        error_append(error, ". The step has its nodes whole, so more cores take more --nodes");
        return;
    }
    error_append(error, ". For more cores, give the job ");
    if (binds_cores && request->bind_width == 1 &&
        rank_count <= count_all_cores(machines, node_count))
        error_append(error, "--ntasks=%u --ntasks-per-core=1, or ", rank_count);
    else if (binds_cores && request->bind_width > 1)
        error_append(error, "--ntasks=%u --cpus-per-task=%u, or ", rank_count,
                     count_cpus_per_rank(request, ticket, machines[0].topology));
    error_append(error, "--exclusive; for more nodes, --nodes");
}

void advice_for_part_of_job(struct error *error, const struct ticket *ticket,
                            const struct request *request, const struct topology *topology)
{
    append_derived_options(error, ticket, request);
    error_append(
        error,
        ". The step has only the CPUs that srun's own options count, and not all the job's. "
        "Give srun --cpus-per-task=%u, or leave out --exact and --distribution",
        count_cpus_per_rank(request, ticket, topology));
}

bool advice_on_idle_gpus(struct error *warning, const struct request *request, unsigned idle,
                         unsigned count, const char *where)
{
    const char *other_way = "spread enough ranks over them with " OPTION_PREFIX "map=gpu";

    if (request->map.kind == MAP_GPU)
        other_way = request->gpu_count > 1 ? "spread the ranks with " OPTION_PREFIX "map=even"
                                           : "for more ranks";
    if (idle > 0)
        error_unmet(warning, "%u of the step's %u GPUs%s %s idle. Ask for fewer GPUs, or %s", idle,
                    count, where, idle == 1 ? "is" : "are", other_way);
    return idle > 0;
}
