#include "affinity/doctor/observe.h"

#include "affinity/bind/openmp.h"
#include "affinity/bounds.h"
#include "affinity/doctor/holdings.h"
#include "affinity/doctor/sampling.h"
#include "affinity/explore/run.h"
#include "affinity/machine/discovery.h"
#include "affinity/request/cpulist.h"
#include "affinity/traffic/allocate.h"
#include "common/text.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/* docs/doctor.md, "What counts as busy". */
#define LEAST_RUNNABLE 0.25
#define LEAST_SHARE_OF_BUSIEST 0.5
#define LEAST_LOAD 0.1

/* The processes of one rank, or of one launcher. */
struct family {
    const struct member *leader;
    const struct member *program; /* the busiest; or else the youngest, which is no wrapper */
    double load;
    double most_running; /* of its threads */
    bool is_busy;
    bool has_ended;
};

struct observing {
    struct observation *node;
    const struct census *census;
    const struct sampled_process *samples;
    double deadline; /* for reading pages */
};

/* A thread that wakes often, on a CPU that another has, is runnable for much of the time too. */
static bool is_busy(const struct sampled_thread *thread, const struct family *family)
{
    return !thread->has_ended && thread->runnable >= LEAST_RUNNABLE &&
           (!thread->has_slept ||
            (family->load >= LEAST_LOAD &&
             thread->running >= LEAST_SHARE_OF_BUSIEST * family->most_running));
}

static struct family survey_family(const struct observing *observing, const struct member *leader)
{
    const struct census *census = observing->census;
    const struct sampled_process *samples = observing->samples;
    struct family family = {.leader = leader, .program = leader, .has_ended = true};

    for (unsigned i = 0; i < census->count; i++) {
        if (census->members[i].leader != leader || samples[i].has_ended)
            continue;
        if (samples[i].load >= samples[family.program - census->members].load)
            family.program = &census->members[i];
        family.has_ended = false;
        family.load += samples[i].load;
        for (unsigned j = 0; j < samples[i].thread_count; j++)
            family.most_running = fmax(family.most_running, samples[i].threads[j].running);
    }
    for (unsigned i = 0; i < census->count; i++)
        for (unsigned j = 0; census->members[i].leader == leader && j < samples[i].thread_count;
             j++)
            family.is_busy |= is_busy(&samples[i].threads[j], &family);
    return family;
}

static void add_threads(struct observed_rank *rank, const struct sampled_process *process,
                        const struct family *family)
{
    for (const struct sampled_thread *sampled = process->threads;
         sampled < process->threads + process->thread_count; sampled++) {
        if (sampled->has_ended)
            continue;

        struct observed_thread *thread = observed_rank_add_thread(rank);
        thread->id = sampled->id;
        thread->name = allocated(strdup(sampled->stat.name));
        hwloc_bitmap_copy(thread->cpus, sampled->cpus);
        thread->last_cpu = sampled->stat.cpu;
        thread->runnable = sampled->runnable;
        thread->running = sampled->running;
        thread->is_busy = is_busy(sampled, family);
        if (thread->is_busy)
            hwloc_bitmap_or(rank->cpus, rank->cpus, thread->cpus);
    }
}

/* A part of a rank's pages could mislead. */
static void add_pages(const struct observing *observing, struct observed_rank *rank,
                      const struct member *leader)
{
    const struct census *census = observing->census;
    bool is_whole = true;

    for (unsigned i = 0; is_whole && i < census->count; i++)
        is_whole = census->members[i].leader != leader ||
                   holdings_add_pages(rank, census->members[i].id, observing->node->topology,
                                      observing->deadline);
    if (is_whole)
        return;
    observing->node->ranks_with_unread_pages++;
    rank->near_bytes = rank->far_bytes = 0;
}

static void add_rank(const struct observing *observing, struct observation *node,
                     const struct family *family)
{
    const struct census *census = observing->census;
    struct observed_rank *rank = observation_add_rank(node);
    char *const *variables = family->program->variables.items;
    const char *cpus_per_task = variables_get(variables, "SLURM_CPUS_PER_TASK");

    rank->number = family->leader->rank;
    rank->launch = family->leader->launch;
    rank->step = allocated(strdup(family->leader->step));
    rank->program = allocated(strdup(family->program->stat.name));
    rank->load = family->load;
    rank->is_by_srun = family->leader->launcher == LAUNCHER_SRUN;
    rank->has_own_thread_count = openmp_has_users_count(variables);
    if (cpus_per_task && rank->is_by_srun)
        text_to_number(cpus_per_task, MOST_NODE_THREADS, &rank->cpus_per_task);
    for (unsigned i = 0; i < census->count; i++) {
        if (census->members[i].leader != family->leader)
            continue;
        add_threads(rank, &observing->samples[i], family);
        holdings_add_files(rank, &census->members[i], observing->node->topology);
    }
    if (hwloc_bitmap_iszero(rank->cpus))
        hwloc_bitmap_copy(rank->cpus, family->program->cpus);
}

/* What such processes use is not there for the ranks to have. */
static void add_bystander(const struct observing *observing, const struct family *family)
{
    struct observation *node = observing->node;
    struct observation own = {0};

    add_rank(observing, &own, family);
    for (unsigned i = 0; i < own.ranks->thread_count; i++)
        if (own.ranks->threads[i].is_busy)
            hwloc_bitmap_set(node->taken_cpus, own.ranks->threads[i].last_cpu);
    if (!family->leader->is_launcher)
        hwloc_bitmap_andnot(node->gpus, node->gpus, own.ranks->gpus);
    observation_clear(&own);
}

/* What no launcher has started is a rank if it works, or if nothing else could be one. */
static bool is_rank(const struct family *family, bool has_other_ranks)
{
    const struct member *leader = family->leader;

    return leader->is_chosen && !leader->is_launcher &&
           (leader->launcher != LAUNCHER_NONE || family->is_busy || family->load >= LEAST_LOAD ||
            (!has_other_ranks && !leader->has_ranks_below));
}

static void add_families(const struct observing *observing)
{
    const struct census *census = observing->census;
    struct observation *node = observing->node;
    struct family *families = allocate(census->count, sizeof *families);
    bool has_ranks = census->sruns.count > 0;
    unsigned count = 0;
    unsigned unnumbered = 0;

    for (unsigned i = 0; i < census->count; i++) {
        if (census->members[i].leader != &census->members[i])
            continue;
        families[count] = survey_family(observing, &census->members[i]);
        has_ranks |= is_rank(&families[count++], true);
    }
    for (const struct family *family = families; family < families + count; family++) {
        if (family->has_ended) {
            node->has_lost_rank |= is_rank(family, has_ranks);
        } else if (is_rank(family, has_ranks)) {
            add_rank(observing, node, family);
            add_pages(observing, &node->ranks[node->rank_count - 1], family->leader);
            if (family->leader->launcher == LAUNCHER_NONE)
                node->ranks[node->rank_count - 1].number = unnumbered++;
        } else {
            add_bystander(observing, family);
        }
    }
    free(families);
}

static int compare_ranks(const void *left_pointer, const void *right_pointer)
{
    const struct observed_rank *left = left_pointer;
    const struct observed_rank *right = right_pointer;

    if (left->launch != right->launch)
        return left->launch > right->launch ? 1 : -1;
    return (int)left->number - (int)right->number;
}

static void number_launches(struct observation *node)
{
    if (node->rank_count == 0)
        return;
    qsort(node->ranks, node->rank_count, sizeof *node->ranks, compare_ranks);
    for (unsigned i = 0, launch = 0, last = node->ranks->launch; i < node->rank_count; i++) {
        launch += node->ranks[i].launch != last;
        last = node->ranks[i].launch;
        node->ranks[i].launch = launch;
    }
}

/* Where Slurm hands out no GPUs, they are all there to be used. */
static void find_usable_gpus(struct observation *node, const struct census *census)
{
    static const char *const names[] = {"SLURM_JOB_GPUS", "SLURM_STEP_GPUS"};
    hwloc_bitmap_t given = allocate_set();
    struct error ignored;

    for (unsigned i = 0; i < census->count; i++) {
        for (size_t j = 0; j < ARRAY_LENGTH(names); j++) {
            const char *list = variables_get(census->members[i].variables.items, names[j]);
            hwloc_bitmap_t gpus = list ? cpulist_parse(list, &ignored) : NULL;

            if (gpus)
                hwloc_bitmap_or(given, given, gpus);
            hwloc_bitmap_free(gpus);
        }
    }
    for (unsigned gpu = 0; topology_find_gpu(node->topology, gpu); gpu++)
        if (hwloc_bitmap_iszero(given) || hwloc_bitmap_isset(given, gpu))
            hwloc_bitmap_set(node->gpus, gpu);
    hwloc_bitmap_free(given);
}

/* Where Slurm confines nothing, all that is known of the job's CPUs is their number. */
static unsigned count_owned_cores(const struct observation *node)
{
    const struct topology *topology = node->topology;
    unsigned cores = topology_count_objects(topology, LEVEL_CORE, node->cpus);
    const char *text = getenv("SLURM_CPUS_ON_NODE");
    unsigned cpus;

    if (cores < topology->object_counts[LEVEL_CORE] || getenv("SLURM_CPU_BIND") || !text ||
        !text_to_number(text, MOST_NODE_THREADS, &cpus) || cpus >= topology->thread_count)
        return cores;
    return divide_up(cpus * cores, topology->thread_count);
}

static bool find_machine(struct observation *node, unsigned model, struct error *error)
{
    const char *slurms_name = getenv("SLURMD_NODENAME");
    char host[HOST_NAME_MAX + 1] = "";
    struct discovery discovery;

    setenv("HWLOC_PLUGINS_PATH", "/dev/null", 1); /* they load the libraries of GPUs */
    if (!discovery_run(NULL, true, &discovery, error))
        return false;
    gethostname(host, sizeof host - 1);
    node->node = allocated(strdup(slurms_name ? slurms_name : host));
    node->topology = discovery.topology;
    devices_forget_uuids(&node->topology->devices);
    if (model ? !procfs_read_cpuset(model, node->cpus)
              : !procfs_read_status((unsigned)getpid(), 0, node->cpus, &(double){0}))
        hwloc_bitmap_fill(node->cpus);
    if (model && !hwloc_bitmap_intersects(node->cpus, discovery.allowed_cpus))
        hwloc_bitmap_copy(discovery.allowed_cpus, node->cpus);
    hwloc_bitmap_and(node->cpus, node->cpus, discovery.allowed_cpus);
    hwloc_bitmap_free(discovery.allowed_cpus);
    node->owned_cores = slurms_name && !model ? count_owned_cores(node) : 0;
    return true;
}

bool observe(struct observation *node, const struct census *census, unsigned model, double seconds,
             struct error *error)
{
    if (!find_machine(node, model, error))
        return false;
    find_usable_gpus(node, census);

    struct sampled_process *samples = sampling_run(census, seconds);
    add_families(&(struct observing){node, census, samples, run_now() + seconds});
    number_launches(node);
    sampling_free(samples, census->count);
    return true;
}
