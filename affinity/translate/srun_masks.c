/* A step's masks on one node. The controller picks the step's cores, and task/affinity then deals
 * their threads to the tasks. */
#include "affinity/translate/srun_step.h"

#include "affinity/bounds.h"
#include "common/text.h"

#include <stdlib.h>

/* Slurm knows a node only as sockets x cores x threads, which are the table's rows. */
struct node {
    const struct srun_step *step;
    const struct machine *machine;
    unsigned task_count;
    unsigned socket_count;
    unsigned cores_per_socket;
    unsigned threads_per_core;
    hwloc_bitmap_t step_cpus;
};

static unsigned os_index(const struct node *node, unsigned row)
{
    return node->machine->topology->threads[row].os_index;
}

/* Of each core. */
static unsigned count_usable_threads(const struct srun_step *step, const struct topology *topology)
{
    unsigned threads = topology->thread_count / topology->object_counts[LEVEL_CORE];

    if (step->threads_per_core && step->threads_per_core < threads)
        return step->threads_per_core;
    return threads > 1 ? threads : 1;
}

unsigned srun_step_count_room(const struct srun_step *step, const struct machine *machine)
{
    unsigned threads = count_usable_threads(step, machine->topology);
    unsigned width = srun_step_width(step);

    if (!step->is_22_05 && step->tasks_per_core == 1 && width < threads)
        width = threads;
    return topology_count_objects(machine->topology, LEVEL_CORE, machine->allowed_cpus) * threads /
           width;
}

static unsigned count_step_cores(const struct node *node)
{
    const struct srun_step *step = node->step;
    unsigned threads = count_usable_threads(step, node->machine->topology);
    unsigned width = srun_step_width(step);

    if (step->is_22_05 && width > threads)
        return node->task_count * divide_up(width, threads);
    if (!step->is_22_05 && step->tasks_per_core && threads > step->tasks_per_core)
        width = divide_up(width, threads / step->tasks_per_core) * (threads / step->tasks_per_core);
    return divide_up(node->task_count * width, threads);
}

/* Gives the step the socket's next core that the job has, if there is one. */
static bool pick_core(struct node *node, unsigned socket, unsigned *next_core, unsigned end)
{
    bool picked = false;

    for (; !picked && *next_core < end; ++*next_core) {
        unsigned first = (socket * node->cores_per_socket + *next_core) * node->threads_per_core;

        for (unsigned row = first; row < first + node->threads_per_core; row++)
            if (hwloc_bitmap_isset(node->machine->allowed_cpus, os_index(node, row)))
                picked |= hwloc_bitmap_set(node->step_cpus, os_index(node, row)) == 0;
    }
    return picked;
}

/* The sockets take turns: of a task's cores, of one core, or of all that they have. */
static void pick_cores(struct node *node, unsigned *next_cores)
{
    const struct srun_step *step = node->step;
    unsigned wanted = count_step_cores(node);
    unsigned turn =
        step->is_22_05 ? wanted / node->task_count : divide_up(wanted, node->task_count);
    unsigned taken_in_turn = 0;

    if (step->over_sockets == DISTRIBUTION_BLOCK)
        turn = wanted;
    for (unsigned round = 1; round <= node->cores_per_socket; round++) {
        unsigned end = step->over_sockets == DISTRIBUTION_FCYCLIC ? round : node->cores_per_socket;

        for (unsigned socket = 0; socket < node->socket_count; socket++) {
            while (wanted > 0 && pick_core(node, socket, &next_cores[socket], end)) {
                wanted--;
                if (++taken_in_turn == turn) {
                    taken_in_turn = 0;
                    break;
                }
            }
        }
    }
}

static bool find_step_cpus(struct node *node, struct error *error)
{
    if (!node->step->is_exact || node->task_count == node->socket_count * node->cores_per_socket)
        return hwloc_bitmap_copy(node->step_cpus, node->machine->allowed_cpus) == 0 ||
               error_no_memory(error);

    unsigned owned =
        topology_count_objects(node->machine->topology, LEVEL_CORE, node->machine->allowed_cpus);
    if (count_step_cores(node) > owned && !node->step->overcommits)
        return error_unmet(
            error,
            "the step needs %u whole cores on a node where the job has %u, and what srun does then "
            "is not modelled. Describe the job's nodes with --node and --nodes",
            count_step_cores(node), owned);

    unsigned *next_cores = calloc(node->socket_count, sizeof *next_cores);
    if (!next_cores)
        return error_no_memory(error);
    pick_cores(node, next_cores);
    free(next_cores);
    return true;
}

/* The level of which the step has one whole object for each CPU that it asked for, and no more. */
static enum level choose_unit(const struct node *node)
{
    static const enum level levels[] = {LEVEL_SOCKET, LEVEL_CORE, LEVEL_THREAD};
    const struct topology *topology = node->machine->topology;
    unsigned width = srun_step_width(node->step);

    for (size_t i = 0; i < ARRAY_LENGTH(levels); i++) {
        unsigned count = topology_count_objects(topology, levels[i], node->step_cpus);
        unsigned size = topology->thread_count / topology->object_counts[levels[i]];

        if (count == node->task_count * width &&
            count * size == (unsigned)hwloc_bitmap_weight(node->step_cpus))
            return levels[i];
    }
    return LEVEL_NODE;
}

/* Threads are dealt from lanes in turn. Each socket is a lane, or else the whole node is one. */
struct dealer {
    const struct node *node;
    unsigned lane_count;
    unsigned lane_length;
    unsigned lane;
    unsigned fresh_starts; /* since the last task was served */
    struct tally {
        unsigned next_row;     /* of the lane with this number */
        unsigned socket_tasks; /* of the socket */
        unsigned core_tasks;   /* of the core */
        unsigned core_threads;
    } * tallies;
};

static bool may_take(const struct dealer *dealer, unsigned row)
{
    const struct node *node = dealer->node;
    const struct srun_step *step = node->step;
    unsigned core = row / node->threads_per_core;

    return hwloc_bitmap_isset(node->step_cpus, os_index(node, row)) &&
           (!step->tasks_per_core || dealer->tallies[core].core_tasks < step->tasks_per_core) &&
           (!step->threads_per_core ||
            dealer->tallies[core].core_threads < step->threads_per_core) &&
           (!step->tasks_per_socket || dealer->lane_count > 1 ||
            dealer->tallies[core / node->cores_per_socket].socket_tasks < step->tasks_per_socket);
}

/* When all lanes are used up, Slurm starts afresh, and tasks share CPUs. */
static bool take_row(struct dealer *dealer, unsigned *row)
{
    const struct node *node = dealer->node;

    for (unsigned used_up = 0; dealer->fresh_starts <= node->machine->topology->thread_count;) {
        unsigned *next_row = &dealer->tallies[dealer->lane].next_row;

        if (*next_row < dealer->lane_length) {
            used_up = 0;
            *row = dealer->lane * dealer->lane_length + (*next_row)++;
            if (may_take(dealer, *row))
                return true;
            continue;
        }
        dealer->lane = (dealer->lane + 1) % dealer->lane_count;
        if (++used_up < dealer->lane_count)
            continue;
        for (unsigned core = 0; core < node->socket_count * node->cores_per_socket; core++)
            dealer->tallies[core] = (struct tally){0};
        dealer->fresh_starts++;
    }
    return false;
}

static bool deal_to_task(struct dealer *dealer, enum level unit, unsigned width,
                         hwloc_bitmap_t cpus)
{
    const struct node *node = dealer->node;
    bool turns_per_thread = node->step->over_sockets == DISTRIBUTION_FCYCLIC;
    unsigned threads = node->threads_per_core;
    unsigned row = 0;

    for (unsigned i = 0; i < width; i++) {
        if (!take_row(dealer, &row) || hwloc_bitmap_set(cpus, os_index(node, row)) != 0)
            return false;
        dealer->tallies[row / threads].core_threads++;
        if (turns_per_thread)
            dealer->lane = (dealer->lane + 1) % dealer->lane_count;
    }
    dealer->fresh_starts = 0;
    dealer->tallies[row / threads].core_tasks++;
    dealer->tallies[row / threads / node->cores_per_socket].socket_tasks++;
    /* Slurm means to skip the rest of the core here, and does if a core has up to two threads. */
    if (unit == LEVEL_CORE || node->step->tasks_per_core == 1)
        dealer->tallies[dealer->lane].next_row +=
            width < threads ? threads - width : width % threads;
    if (!turns_per_thread)
        dealer->lane = (dealer->lane + 1) % dealer->lane_count;
    return true;
}

static bool widen(const struct node *node, enum level unit, hwloc_bitmap_t *cpus,
                  struct error *error)
{
    struct sets objects = {0};
    bool widened =
        sets_add_objects(&objects, node->machine->topology, unit,
                         unit == LEVEL_NUMA ? node->machine->allowed_cpus : node->step_cpus, error);

    for (unsigned task = 0; widened && task < node->task_count; task++)
        for (unsigned i = 0; widened && i < objects.count; i++)
            if (hwloc_bitmap_intersects(cpus[task], objects.items[i]))
                widened = hwloc_bitmap_or(cpus[task], cpus[task], objects.items[i]) == 0 ||
                          error_no_memory(error);
    sets_clear(&objects);
    return widened;
}

static bool deal_threads(const struct node *node, enum level unit, hwloc_bitmap_t *cpus,
                         struct error *error)
{
    const struct srun_step *step = node->step;
    bool is_block =
        step->over_sockets == DISTRIBUTION_BLOCK || step->over_nodes == DISTRIBUTION_PLANE;
    unsigned room = (unsigned)hwloc_bitmap_weight(node->step_cpus) / node->task_count;
    unsigned width = srun_step_width(step);
    struct dealer dealer = {
        .node = node,
        .lane_count = is_block ? 1 : node->socket_count,
        .tallies = calloc(node->socket_count * node->cores_per_socket, sizeof *dealer.tallies),
    };
    bool dealt = dealer.tallies != NULL;

    dealer.lane_length = node->machine->topology->thread_count / dealer.lane_count;
    for (unsigned task = 0; dealt && task < node->task_count; task++)
        dealt = deal_to_task(&dealer, unit, width < room ? width : room, cpus[task]);
    free(dealer.tallies);
    return dealt ? widen(node, unit, cpus, error)
                 : error_unmet(error, "Slurm would find no CPUs for a task. Check --allowed");
}

static bool bind_by_slurm(struct node *node, hwloc_bitmap_t *cpus, struct error *error)
{
    const struct topology *topology = node->machine->topology;
    enum level unit = node->step->unit;

    if (node->socket_count * node->cores_per_socket * node->threads_per_core !=
        topology->thread_count)
        return error_unmet(error, "the node's sockets or cores are unequal, so Slurm's masks "
                                  "depend on how slurm.conf describes it. Run the line with "
                                  "--cpu-bind=verbose, and translate the masks that it prints");
    if (!find_step_cpus(node, error))
        return false;
    if (unit == LEVEL_NODE)
        unit = choose_unit(node);
    if (unit != LEVEL_NODE && node->step->cpu_bind != CPU_BIND_NONE &&
        (unsigned)hwloc_bitmap_weight(node->step_cpus) >= node->task_count)
        return deal_threads(node, unit, cpus, error);
    for (unsigned task = 0; task < node->task_count; task++)
        if (hwloc_bitmap_copy(cpus[task], node->step_cpus) != 0)
            return error_no_memory(error);
    return true;
}

/* Slurm's locality domains are the kernel's NUMA nodes, and it counts round them. */
static bool bind_to_ldoms(const struct machine *machine, hwloc_const_bitmap_t ldoms,
                          hwloc_bitmap_t cpus)
{
    const struct topology *topology = machine->topology;
    int last = 0;

    for (unsigned domain = 0; domain < topology->object_counts[LEVEL_NUMA]; domain++)
        for (unsigned kind = 0; kind < MEMORY_KIND_COUNT; kind++)
            if (hwloc_bitmap_last(topology->domain_memory[domain][kind]) > last)
                last = hwloc_bitmap_last(topology->domain_memory[domain][kind]);
    for (int ldom = -1; (ldom = hwloc_bitmap_next(ldoms, ldom)) >= 0;) {
        for (unsigned row = 0; row < topology->thread_count; row++) {
            const struct hardware_thread *thread = &topology->threads[row];
            hwloc_const_bitmap_t memory =
                topology->domain_memory[thread->objects[LEVEL_NUMA]][MEMORY_ORDINARY];

            if (hwloc_bitmap_first(memory) == ldom % (last + 1) &&
                hwloc_bitmap_isset(machine->allowed_cpus, thread->os_index) &&
                hwloc_bitmap_set(cpus, thread->os_index) != 0)
                return false;
        }
    }
    return true;
}

/* `scratch` is for the function's own use. */
static bool bind_as_told(const struct srun_step *step, const struct machine *machine, unsigned task,
                         hwloc_bitmap_t scratch, hwloc_bitmap_t cpus)
{
    switch (step->cpu_bind) {
    case CPU_BIND_RANK:
        return hwloc_bitmap_only(cpus, task) == 0;
    case CPU_BIND_RANK_LDOM:
        return hwloc_bitmap_only(scratch, task) == 0 && bind_to_ldoms(machine, scratch, cpus);
    case CPU_BIND_LDOM_LIST:
        return bind_to_ldoms(machine, step->list.items[task % step->list.count], cpus);
    default:
        return hwloc_bitmap_copy(cpus, step->list.items[task % step->list.count]) == 0;
    }
}

bool srun_step_bind(const void *settings, const struct machine *machine, hwloc_bitmap_t *cpus,
                    unsigned count, struct error *error)
{
    const unsigned *object_counts = machine->topology->object_counts;
    struct node node = {
        .step = settings,
        .machine = machine,
        .task_count = count,
        .socket_count = object_counts[LEVEL_SOCKET],
        .cores_per_socket = object_counts[LEVEL_CORE] / object_counts[LEVEL_SOCKET],
        .threads_per_core = object_counts[LEVEL_THREAD] / object_counts[LEVEL_CORE],
        .step_cpus = hwloc_bitmap_alloc(),
    };
    bool bound = node.step_cpus || error_no_memory(error);

    if (node.step->cpu_bind == CPU_BIND_BY_SLURM || node.step->cpu_bind == CPU_BIND_NONE)
        bound = bound && bind_by_slurm(&node, cpus, error);
    else
        for (unsigned task = 0; bound && task < count; task++)
            bound = bind_as_told(node.step, machine, task, node.step_cpus, cpus[task]) ||
                    error_no_memory(error);
    hwloc_bitmap_free(node.step_cpus);
    return bound;
}
