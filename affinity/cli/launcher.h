/* What the launcher of this process says of it: Open MPI's mpirun, MPICH's mpiexec, srun or
 * torchrun. With none of them it is the only rank. */
#ifndef AFFINITY_CLI_LAUNCHER_H
#define AFFINITY_CLI_LAUNCHER_H

#include "affinity/machine/discovery.h"
#include "affinity/machine/visible_gpus.h"

struct launch {
    bool is_by_srun;
    bool is_by_torchrun;
    unsigned rank;
    unsigned rank_count;
    unsigned local_rank;
    unsigned local_count;
    unsigned node_number;   /* among those of srun's step, or 0 */
    unsigned cpus_per_task; /* srun's -c, or 0 */
};

bool launch_read(struct launch *launch, struct error *error);

/* The ranks of the node's tasks in the job, which the caller frees. Only srun and torchrun let a
 * task know those on one of several nodes. */
unsigned *launch_list_local_ranks(const struct launch *launch, struct error *error);

/* Narrows the allowed CPUs to those of srun's step or of torchrun, where no cpuset has done so. */
bool launch_keep_own_cpus(const struct launch *launch, hwloc_bitmap_t allowed_cpus,
                          struct error *error);

/* The GPUs that the job may use here. Clear them either way. */
bool launch_find_gpus(struct visible_gpus *gpus, const struct topology *topology,
                      struct error *error);

/* Whether srun has been told to choose each task's GPUs; and whether it has --mem-bind=local. */
bool launch_binds_gpus(const struct launch *launch);
bool launch_binds_near_memory(const struct launch *launch);

#endif
