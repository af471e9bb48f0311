/* What the ranks on one node did for a moment. observe.h makes one, and all else works from it. */
#ifndef AFFINITY_DOCTOR_OBSERVATION_H
#define AFFINITY_DOCTOR_OBSERVATION_H

#include "affinity/machine/topology.h"

struct observed_thread {
    unsigned id;
    char *name; /* foreign text */
    hwloc_bitmap_t cpus;
    unsigned last_cpu;
    double runnable; /* the share of the time in which it ran, or waited for a CPU */
    double running;
    bool is_busy;
};

/* With all its processes, such as a wrapper script and the program. */
struct observed_rank {
    unsigned number;
    unsigned launch; /* ranks that one srun or mpirun has started have the same, from 0 on a node */
    char *step;      /* as in "0" or "batch"; "" outside Slurm */
    char *program;   /* foreign text */
    struct observed_thread *threads;
    unsigned thread_count;
    hwloc_bitmap_t cpus; /* of its busy threads, or else of its program */
    double load;         /* in CPUs, with threads and children that came and went */

    hwloc_bitmap_t gpus; /* those that it has open, by their numbers in the topology */
    hwloc_bitmap_t nics; /* likewise, by their indexes among the devices */
    double near_bytes;   /* of its private pages */
    double far_bytes;
    hwloc_bitmap_t far_memory; /* the NUMA nodes that have those */

    unsigned cpus_per_task; /* srun's -c, or 0 */
    bool is_by_srun;
    bool has_mpi;
    bool has_openmp;
    bool has_own_thread_count; /* the user has set OMP_NUM_THREADS */
};

struct observation {
    char *node;
    struct topology *topology;
    hwloc_bitmap_t cpus; /* that the ranks could have */
    hwloc_bitmap_t gpus;
    unsigned owned_cores;      /* by the job; 0 where there is no allocation */
    hwloc_bitmap_t taken_cpus; /* by launchers, and by steps that were not asked about */
    struct observed_rank *ranks;
    unsigned rank_count;
    unsigned ranks_with_unread_pages;
    bool has_lost_rank; /* one has ended meanwhile */
};

/* Those of all nodes. Starts as {0}. */
struct observations {
    struct observation *nodes;
    unsigned count;
};

/* Each adds one whose sets are empty. It may move those before it. */
struct observation *observations_add(struct observations *observations);
struct observed_rank *observation_add_rank(struct observation *node);
struct observed_thread *observed_rank_add_thread(struct observed_rank *rank);

unsigned observed_rank_count_busy(const struct observed_rank *rank);
unsigned observations_count_ranks(const struct observations *observations);

/* Frees all but the topology, which a simulated node borrows. */
void observation_clear(struct observation *node);

void observations_clear(struct observations *observations);

#endif
