/* What the launcher of this process says of it: Open MPI's mpirun, MPICH's mpiexec, or srun. With
 * none of them it is the only rank. */
#ifndef AFFINITY_CLI_LAUNCHER_H
#define AFFINITY_CLI_LAUNCHER_H

#include "affinity/machine/discovery.h"

struct launch {
    bool is_by_srun;
    unsigned rank;
    unsigned rank_count;
    unsigned local_rank;
    unsigned local_count;
    unsigned cpus_per_task; /* srun's -c, or 0 */
};

bool launch_read(struct launch *launch, struct error *error);

/* Narrows the allowed CPUs to those of srun's step, where no cpuset has done so. */
bool launch_keep_own_cpus(const struct launch *launch, hwloc_bitmap_t allowed_cpus,
                          struct error *error);

/* The GPUs that the job may use here, as a set that the caller frees; NULL for all. */
hwloc_bitmap_t launch_find_gpus(const struct topology *topology);

/* Whether srun has been told to choose each task's GPUs. */
bool launch_binds_gpus(const struct launch *launch);

#endif
