#include "affinity/cli/launcher.h"

#include "affinity/bind/process.h"
#include "affinity/bounds.h"
#include "affinity/cli/installation.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_number(const char *name, unsigned *number)
{
    const char *text = getenv(name);

    return text && text_to_number(text, MOST_RANKS, number);
}

/* srun gives the counts of all nodes, as in "4(x2),3". */
static bool read_slurms_local_count(const char *name, unsigned *count)
{
    const char *runs = getenv(name);
    unsigned node;

    if (!runs || !read_number("SLURM_NODEID", &node))
        return false;
    for (unsigned repeat; text_scan_run(&runs, MOST_RANKS, count, &repeat); node -= repeat)
        if (node < repeat)
            return true;
    return false;
}

struct launcher {
    const char *local_rank;
    const char *local_count;
    const char *rank;
    const char *rank_count;
};

static bool read_launcher(struct launch *launch, const struct launcher *own, struct error *error)
{
    launch->is_by_srun = text_after(own->local_rank, "SLURM_") != NULL;
    if (launch->is_by_srun) {
        read_number("SLURM_NODEID", &launch->node_number);
        read_number("SLURM_CPUS_PER_TASK", &launch->cpus_per_task);
    }
    return ((launch->is_by_srun ? read_slurms_local_count : read_number)(own->local_count,
                                                                         &launch->local_count) &&
            read_number(own->local_rank, &launch->local_rank) &&
            read_number(own->rank, &launch->rank) &&
            read_number(own->rank_count, &launch->rank_count) &&
            launch->local_rank < launch->local_count && launch->rank < launch->rank_count) ||
           error_unmet(error,
                       "the launcher's variables %s, %s, %s and %s are incomplete, or do not "
                       "agree. Leave them as it sets them",
                       own->local_rank, own->local_count, own->rank, own->rank_count);
}

/* mpirun and mpiexec start their daemons with srun, so their ranks have its variables too. */
static bool read_mpi_or_slurm(struct launch *launch, struct error *error)
{
    static const struct launcher launchers[] = {
        {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_RANK",
         "OMPI_COMM_WORLD_SIZE"},
        {"MPI_LOCALRANKID", "MPI_LOCALNRANKS", "PMI_RANK", "PMI_SIZE"},
        {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    };

    *launch = (struct launch){.rank_count = 1, .local_count = 1};
    for (size_t i = 0; i < ARRAY_LENGTH(launchers); i++)
        if (getenv(launchers[i].local_count))
            return read_launcher(launch, &launchers[i], error);
    return true;
}

/* torchrun is itself a task of any other launcher. Scripts set variables like its own for each of
 * srun's tasks too, so without its mark those count only where they tell of more processes. */
bool launch_read(struct launch *launch, struct error *error)
{
    static const struct launcher torchrun = {"LOCAL_RANK", "LOCAL_WORLD_SIZE", "RANK",
                                             "WORLD_SIZE"};
    struct launch worker = {.is_by_torchrun = true};
    struct error ignored;

    if (getenv("TORCHELASTIC_RUN_ID")) {
        *launch = worker;
        return read_launcher(launch, &torchrun, error);
    }
    if (!read_mpi_or_slurm(launch, error))
        return false;
    if (launch->local_count == 1 && read_launcher(&worker, &torchrun, &ignored) &&
        worker.local_count > 1)
        *launch = worker;
    return true;
}

static bool read_slurms_ranks(unsigned *ranks, unsigned count)
{
    const char *list = getenv("SLURM_GTIDS");

    for (unsigned task = 0; list && task < count; task++, list++)
        if (!text_scan_number(&list, MOST_RANKS, &ranks[task]) ||
            *list != (task + 1 < count ? ',' : '\0'))
            return false;
    return list != NULL;
}

unsigned *launch_list_local_ranks(const struct launch *launch, struct error *error)
{
    unsigned *ranks = calloc(launch->local_count, sizeof *ranks);

    if (!ranks) {
        error_no_memory(error);
        return NULL;
    }
    for (unsigned task = 0; task < launch->local_count; task++)
        ranks[task] = launch->rank - launch->local_rank + task;
    if (launch->is_by_torchrun || launch->local_count == 1 ||
        launch->local_count == launch->rank_count ||
        (launch->is_by_srun && read_slurms_ranks(ranks, launch->local_count) &&
         ranks[launch->local_rank] == launch->rank))
        return ranks;
    free(ranks);
    error_unmet(
        error, "--roles: the launcher does not say which other ranks are on this node. Give it the "
               "output of 'lama plan' with --format=rankfile");
    return NULL;
}

/* The masks of all the node's tasks, as in "0x03,0x0C". */
static bool join_masks(const char *list, hwloc_bitmap_t cpus)
{
    hwloc_bitmap_t mask = hwloc_bitmap_alloc();
    char *copy = strdup(list);
    bool joined = mask && copy;

    for (char *rest = copy; joined && rest;)
        joined = hwloc_bitmap_taskset_sscanf(mask, strsep(&rest, ",")) == 0 &&
                 hwloc_bitmap_or(cpus, cpus, mask) == 0;
    hwloc_bitmap_free(mask);
    free(copy);
    return joined;
}

/* Our own affinity is only a task's part of them, unless srun has bound no task. */
bool launch_keep_own_cpus(const struct launch *launch, hwloc_bitmap_t allowed_cpus,
                          struct error *error)
{
    const char *type = getenv("SLURM_CPU_BIND_TYPE");
    const char *masks = getenv("SLURM_CPU_BIND_LIST");
    unsigned own_count;

    if (launch->is_by_torchrun)
        masks = NULL;
    else if (!launch->is_by_srun || !read_number("SLURM_CPUS_ON_NODE", &own_count) ||
             (int)own_count >= hwloc_bitmap_weight(allowed_cpus))
        return true;

    hwloc_bitmap_t own = process_read_cpus(0, error);
    bool kept =
        own && (((!masks || !type || !text_after(type, "mask_cpu") || join_masks(masks, own)) &&
                 hwloc_bitmap_and(allowed_cpus, allowed_cpus, own) == 0) ||
                error_unmet(error, "cannot read the step's CPUs from SLURM_CPU_BIND_LIST"));
    hwloc_bitmap_free(own);
    return kept;
}

/* The second variable is for ranks that mpirun starts beside the batch script, without srun. A job
 * that has neither has no GPU, unless Slurm does not hand them out. */
bool launch_find_gpus(struct visible_gpus *gpus, const struct topology *topology,
                      struct error *error)
{
    const char *list =
        getenv("SLURM_STEP_GPUS") ? getenv("SLURM_STEP_GPUS") : getenv("SLURM_JOB_GPUS");
    const char *node = getenv("SLURMD_NODENAME");

    if (!list && !(node && installation_has_gres_gpus(node)))
        return visible_gpus_inherit(gpus, topology, environ, error);

    hwloc_bitmap_t numbers = list ? cpulist_parse(list, error) : hwloc_bitmap_alloc();
    bool found =
        (numbers || error_unmet(error, "cannot read the step's GPUs from SLURM_STEP_GPUS")) &&
        (visible_gpus_from_slurm(gpus, topology, numbers, environ) || error_no_memory(error)) &&
        visible_gpus_require_places(gpus, topology, error);
    hwloc_bitmap_free(numbers);
    return found;
}

/* Slurm 22.05 has only the first of these variables. */
static const char *read_gpu_binding(const struct launch *launch)
{
    const char *binding =
        getenv("SLURMD_TRES_BIND") ? getenv("SLURMD_TRES_BIND") : getenv("SLURM_TRES_BIND");

    return launch->is_by_srun && binding ? strstr(binding, "gpu:") : NULL;
}

bool launch_binds_gpus(const struct launch *launch)
{
    return read_gpu_binding(launch) && !strstr(read_gpu_binding(launch), "none");
}

bool launch_binds_near_memory(const struct launch *launch)
{
    const char *type = getenv("SLURM_MEM_BIND_TYPE");

    return launch->is_by_srun && type && strstr(type, "local");
}
