#include "spank/decide/sizing.h"

#include "affinity/bounds.h"
#include "common/text.h"
#include "spank/gres.h"

/* What to ask Slurm for. A number of 0 leaves the user's as it is. Where the number of tasks is not
 * the user's, it only sizes the job, and an inner srun launches the real ones. */
struct job_size {
    unsigned nodes;
    unsigned tasks;
    unsigned tasks_per_node;
    unsigned tasks_per_socket;
    unsigned cpus_per_task;
    bool whole_nodes;
};

struct sizing {
    const struct command_line *line;
    const struct srun_options *srun;
    const struct request *request;
    const struct partition *partition;
    unsigned most_nodes; /* that the job can get */
    unsigned task_count;
};

static bool user_sized_the_job(const struct sizing *sizing)
{
    static const enum srun_option options[] = {SRUN_NTASKS_PER_CORE, SRUN_CPUS_PER_GPU,
                                               SRUN_NODE_SHAPE, SRUN_OVERCOMMIT, SRUN_CORE_SPEC};

    for (size_t i = 0; i < ARRAY_LENGTH(options); i++)
        if (command_line_get(sizing->line, options[i]))
            return true;
    return srun_asks_for_whole_nodes(sizing->line);
}

/* Whether the request needs more than its ranks' CPUs, even if the user's -c says how many those
 * are. */
static bool divides_nodes(const struct request *request)
{
    return request->map.kind == MAP_GPU || request->spare_count || request->part_count ||
           request->role_count;
}

/* Slurm cannot be asked for sockets, NUMA domains, caches, certain CPUs, or those near a GPU. A
 * whole node has all. */
static bool needs_whole_nodes(const struct request *request)
{
    return (request->bind_level >= LEVEL_NUMA && request->bind_level <= LEVEL_L3) ||
           request->limits[LEVEL_NUMA] || request->limits[LEVEL_SOCKET] ||
           request->limits[LEVEL_L3] || request->cpus || request->cpu_kind != CPU_KIND_ANY ||
           request->map.kind == MAP_EVEN || divides_nodes(request);
}

/* How many of a core's threads Slurm counts as CPUs. */
static unsigned count_threads(const struct sizing *sizing, unsigned node)
{
    unsigned threads = sizing->partition->nodes[node].threads_per_core;
    unsigned asked = sizing->srun->threads_per_core;

    return asked && asked < threads ? asked : threads;
}

/* We ask for cores as so many threads with -c. The options that speak of cores would be neater, but
 * under CR_CPU, Slurm 26.05 grants such a job and then cannot create srun's step in it. */
static unsigned count_cpus_per_rank(const struct sizing *sizing)
{
    const struct request *request = sizing->request;
    unsigned threads = 1;

    for (unsigned node = 0; node < sizing->partition->count; node++)
        threads = count_threads(sizing, node) > threads ? count_threads(sizing, node) : threads;

    unsigned used = request->smt && request->smt < threads ? request->smt : threads;
    unsigned typed = sizing->srun->cpus_per_task;
    if (typed || (request->bind_level == LEVEL_THREAD && request->bind_width > 1)) {
        unsigned width = typed ? typed : request->bind_width;

        return used < threads ? divide_up(width, used) * threads : width;
    }
    if (request->bind_width > 1)
        return request->bind_width * threads;

    /* Ranks that share a core share its threads. */
    bool binds_cores = request->bind_level != LEVEL_THREAD && request->bind_level > LEVEL_BOARD;
    unsigned sharing = request->limits[LEVEL_CORE] ? request->limits[LEVEL_CORE]
                       : binds_cores               ? 1
                                                   : used;
    return divide_up(threads, sharing);
}

static unsigned count_room(const struct sizing *sizing, unsigned node, unsigned cpus_per_rank)
{
    return sizing->partition->nodes[node].cores * count_threads(sizing, node) / cpus_per_rank;
}

static bool has_room(const struct sizing *sizing, unsigned node_count, unsigned cpus_per_rank)
{
    unsigned long long room = 0;

    for (unsigned node = 0; node < node_count; node++)
        room += count_room(sizing, node, cpus_per_rank);
    return sizing->task_count <= room;
}

static bool check_core_limit(const struct sizing *sizing, struct error *error)
{
    const struct request *request = sizing->request;
    unsigned width = request->bind_level == LEVEL_CORE ? request->bind_width : 1;
    unsigned long long most = 0;

    for (unsigned node = 0; node < sizing->most_nodes; node++)
        most += (unsigned long long)(sizing->partition->nodes[node].cores / width) *
                request->limits[LEVEL_CORE];
    if (!request->limits[LEVEL_CORE] || request->oversubscribe || request->role_count > 0 ||
        sizing->task_count <= most)
        return true;
    return error_unmet(error,
                       "%u ranks do not fit: %smppr=%u:c allows %llu on the largest %u node%s that "
                       "the job can get. Ask Slurm for more with --nodes, raise the limit, or add "
                       "%soversubscribe",
                       sizing->task_count, request->prefix, request->limits[LEVEL_CORE], most,
                       sizing->most_nodes, text_plural(sizing->most_nodes), request->prefix);
}

static bool gpus_go_with_tasks(const struct srun_options *srun)
{
    return srun->gpus_per_task || srun->tasks_per_gpu;
}

/* For ranks that will have to share CPUs. */
static struct job_size take_all_there_is(const struct sizing *sizing)
{
    unsigned nodes =
        sizing->most_nodes < sizing->task_count ? sizing->most_nodes : sizing->task_count;

    if (gpus_go_with_tasks(sizing->srun))
        return (struct job_size){.whole_nodes = true};
    return (struct job_size){
        .nodes = nodes, .tasks = nodes, .tasks_per_node = 1, .whole_nodes = true};
}

/* Whether the map moves on to the next object of a level before it has filled the cores of one. */
static bool visits_before_cores(const struct map *map, enum level level)
{
    for (unsigned i = 0; i < map->length && map->levels[i] < LEVEL_L2; i++)
        if (map->levels[i] == level)
            return true;
    return false;
}

/* The nodes over which the ranks are to be shared equally; 0 if Slurm may pack them. */
static unsigned count_sharing_nodes(const struct sizing *sizing)
{
    const struct request *request = sizing->request;
    const struct srun_options *srun = sizing->srun;
    unsigned per_socket_limit = request->limits[LEVEL_SOCKET] * sizing->partition->nodes[0].sockets;
    unsigned per_node = request->limits[LEVEL_NODE];
    bool spreads =
        request->map.kind != MAP_LEVELS || visits_before_cores(&request->map, LEVEL_NODE);

    for (enum level level = 0; level < LEVEL_L2; level++)
        spreads |= request->limits[level] > 0;
    if (!spreads || srun->least_nodes != srun->most_nodes)
        return 0;
    if (srun->most_nodes)
        return srun->most_nodes;

    if (per_socket_limit && (!per_node || per_socket_limit < per_node))
        per_node = per_socket_limit;
    unsigned needed =
        per_node && !request->oversubscribe ? divide_up(sizing->task_count, per_node) : 0;
    return needed > sizing->partition->required_count ? needed : sizing->partition->required_count;
}

static void share_equally(const struct sizing *sizing, unsigned cpus_per_rank,
                          struct job_size *size)
{
    const struct srun_options *srun = sizing->srun;
    unsigned nodes = count_sharing_nodes(sizing);

    if (nodes < 2 || nodes > sizing->partition->count || nodes > sizing->task_count || !srun->tasks)
        return;

    unsigned share = divide_up(sizing->task_count, nodes);
    for (unsigned node = 0; node < nodes; node++)
        if (count_room(sizing, node, cpus_per_rank) < share)
            return;
    if (srun->tasks_per_gpu || (srun->tasks_per_node && srun->tasks_per_node < share) ||
        (srun->gpus_per_task && share * nodes != sizing->task_count))
        return;
    size->nodes = nodes;
    size->tasks = share * nodes;
    size->tasks_per_node = share;
}

/* Slurm gives a job with only some of a node's GPUs the cores beside those. */
static bool asks_for_some_gpus(const struct sizing *sizing)
{
    const struct command_line *line = sizing->line;
    unsigned per_node = gres_count_gpus(command_line_get(line, SRUN_GRES)) +
                        srun_count_gpus(command_line_get(line, SRUN_GPUS_PER_NODE));

    return gpus_go_with_tasks(sizing->srun) || command_line_get(line, SRUN_GPUS) ||
           command_line_get(line, SRUN_GPUS_PER_SOCKET) ||
           (per_node > 0 && per_node < sizing->partition->nodes[0].gpus);
}

/* The most tasks that Slurm may put on one of the job's nodes. */
static unsigned count_tasks_per_node(const struct sizing *sizing, const struct job_size *size)
{
    const struct srun_options *srun = sizing->srun;
    unsigned other_nodes = srun->least_nodes > 1 ? srun->least_nodes - 1 : 0;

    if (size->tasks_per_node || srun->tasks_per_node)
        return size->tasks_per_node ? size->tasks_per_node : srun->tasks_per_node;
    return sizing->task_count > other_nodes ? sizing->task_count - other_nodes : 1;
}

/* A map that goes round the sockets, or round what is in them, needs cores on each, and many sites
 * have Slurm fill one socket first. 0 leaves it to Slurm. */
static unsigned count_tasks_per_socket(const struct sizing *sizing, unsigned cpus_per_rank,
                                       const struct job_size *size)
{
    const struct map *map = &sizing->request->map;
    bool goes_round = visits_before_cores(map, LEVEL_SOCKET) ||
                      visits_before_cores(map, LEVEL_NUMA) || visits_before_cores(map, LEVEL_L3);
    unsigned per_node = count_tasks_per_node(sizing, size);
    unsigned sockets = sizing->partition->nodes[0].sockets;

    for (unsigned node = 1; node < sizing->partition->count; node++)
        if (sizing->partition->nodes[node].sockets < sockets)
            sockets = sizing->partition->nodes[node].sockets;
    if (sockets < 2 || per_node < 2 || !goes_round ||
        command_line_get(sizing->line, SRUN_NTASKS_PER_SOCKET) || asks_for_some_gpus(sizing))
        return 0;

    unsigned per_socket = divide_up(per_node, sockets);
    unsigned room = count_room(sizing, 0, cpus_per_rank) / sizing->partition->nodes[0].sockets;

    /* Wide ranks that share a core would be cut across the sockets. */
    bool are_whole =
        cpus_per_rank == 1 || per_socket * cpus_per_rank % count_threads(sizing, 0) == 0;
    return per_socket <= room && are_whole ? per_socket : 0;
}

static struct job_size choose_size(const struct sizing *sizing)
{
    unsigned typed_cpus = sizing->srun->cpus_per_task ? sizing->srun->cpus_per_task : 1;
    bool is_sized = user_sized_the_job(sizing);
    unsigned cpus = is_sized ? typed_cpus : count_cpus_per_rank(sizing);
    bool has_task_count = sizing->srun->tasks || sizing->srun->tasks_per_node;
    struct job_size size = {0};

    if (!has_room(sizing, sizing->most_nodes, cpus)) {
        bool is_users_choice =
            (is_sized || sizing->srun->cpus_per_task) && !srun_asks_for_whole_nodes(sizing->line);

        return is_users_choice && !sizing->request->oversubscribe ? size
                                                                  : take_all_there_is(sizing);
    }
    size.whole_nodes = !is_sized &&
                       (!sizing->srun->cpus_per_task || divides_nodes(sizing->request)) &&
                       needs_whole_nodes(sizing->request);
    /* On whole nodes, a -c without -n would make Slurm fill them with tasks. */
    size.cpus_per_task = cpus != typed_cpus && (has_task_count || !size.whole_nodes) ? cpus : 0;
    share_equally(sizing, cpus, &size);
    if (!is_sized && !size.whole_nodes)
        size.tasks_per_socket = count_tasks_per_socket(sizing, cpus, &size);
    return size;
}

/* A step gets no GPU unless it asks, even on a whole node. This is the most that it can ask of any
 * node that has some, and no more than its ranks use. */
static unsigned count_gpus_per_node(const struct sizing *sizing, const struct job_size *size)
{
    const struct srun_options *srun = sizing->srun;
    unsigned nodes = count_sharing_nodes(sizing);
    unsigned ranks = srun->tasks_per_node ? srun->tasks_per_node
                                          : divide_up(sizing->task_count, nodes ? nodes : 1);
    unsigned count = 0;
    const struct request *request = sizing->request;
    bool has_one_each = request->map.kind == MAP_GPU && request->gpu_count <= 1 &&
                        !request->part_count && !request->role_count;
    bool has_whole_nodes = size->whole_nodes || srun_asks_for_whole_nodes(sizing->line);
    bool takes_all = has_whole_nodes && request_wants_gpus(request) &&
                     (request->map.kind == MAP_EVEN || request->gpu_count > 1 ||
                      request->part_count || request->role_count);

    if (!(request_maps_by_gpu(request) || takes_all) || gpus_go_with_tasks(srun) ||
        srun_asks_for_gpus(sizing->line))
        return 0;
    for (unsigned node = 0; node < sizing->partition->count; node++) {
        unsigned gpus = sizing->partition->nodes[node].gpus;

        count = gpus > 0 && (count == 0 || gpus < count) ? gpus : count;
    }
    return has_one_each && ranks < count ? ranks : count;
}

static void ask_for(struct relaunch *relaunch, const struct job_size *size)
{
    /* srun refuses --exclusive beside --overlap. */
    if (size->whole_nodes && !command_line_typed(relaunch->line, SRUN_OVERLAP))
        relaunch_add(relaunch, SRUN_EXCLUSIVE, NULL);
    if (size->cpus_per_task) {
        relaunch_add_number(relaunch, SRUN_CPUS_PER_TASK, size->cpus_per_task);
        relaunch_hide_change(relaunch, SRUN_CPUS_PER_TASK);
        relaunch_hide_change(relaunch, SRUN_TRES_PER_TASK);
    }
    if (size->tasks_per_socket) {
        relaunch_add_number(relaunch, SRUN_NTASKS_PER_SOCKET, size->tasks_per_socket);
        relaunch_hide_change(relaunch, SRUN_NTASKS_PER_SOCKET);
    }
    if (size->nodes) {
        relaunch_add_number(relaunch, SRUN_NODES, size->nodes);
        relaunch_add_number(relaunch, SRUN_NTASKS, size->tasks);
        relaunch_add_number(relaunch, SRUN_NTASKS_PER_NODE, size->tasks_per_node);
        relaunch_hide_change(relaunch, SRUN_NTASKS_PER_NODE);
    }
}

bool sizing_apply(struct relaunch *relaunch, const struct srun_options *srun,
                  const struct request *request, const struct partition *partition,
                  struct error *error)
{
    unsigned least_nodes = srun->least_nodes ? srun->least_nodes : partition->required_count;
    unsigned per_node = srun->tasks_per_node ? srun->tasks_per_node : 1;
    struct sizing sizing = {
        .line = relaunch->line,
        .srun = srun,
        .request = request,
        .partition = partition,
        .most_nodes = srun->most_nodes && srun->most_nodes < partition->count ? srun->most_nodes
                                                                              : partition->count,
        .task_count = srun->tasks ? srun->tasks : (least_nodes ? least_nodes : 1) * per_node,
    };

    /* Slurm will refuse such a job, in its own words. */
    if (partition->count == 0 || partition->count < srun->least_nodes)
        return true;
    if ((srun->tasks && !request_check_ranks(request, srun->tasks, error)) ||
        !check_core_limit(&sizing, error))
        return false;

    struct job_size size = choose_size(&sizing);
    unsigned gpus = count_gpus_per_node(&sizing, &size);
    ask_for(relaunch, &size);
    if (gpus > 0)
        relaunch_add_number(relaunch, SRUN_GPUS_PER_NODE, gpus);
    return true;
}
