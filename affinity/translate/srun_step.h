/* What srun's options mean for the tasks' CPUs, and the masks that task/affinity makes of that. */
#ifndef AFFINITY_TRANSLATE_SRUN_STEP_H
#define AFFINITY_TRANSLATE_SRUN_STEP_H

#include "affinity/translate/old_job.h"

enum distribution {
    DISTRIBUTION_BLOCK,
    DISTRIBUTION_CYCLIC,
    DISTRIBUTION_FCYCLIC, /* only over sockets */
    DISTRIBUTION_PLANE    /* only over nodes */
};

/* How --cpu-bind chooses. */
enum cpu_bind {
    CPU_BIND_BY_SLURM,
    CPU_BIND_NONE,
    CPU_BIND_RANK,
    CPU_BIND_CPU_LIST,
    CPU_BIND_RANK_LDOM,
    CPU_BIND_LDOM_LIST
};

/* Counts are 0 where they are not given. */
struct srun_step {
    bool is_22_05;
    unsigned node_count;
    unsigned task_count;
    unsigned tasks_per_node;
    unsigned tasks_per_socket;
    unsigned tasks_per_core;
    unsigned cpus_per_task;
    unsigned threads_per_core;
    bool is_exact; /* the step has only the cores that its tasks need */
    bool overcommits;

    enum distribution over_nodes;
    enum distribution over_sockets;
    unsigned plane_size;
    bool packs_nodes;

    enum cpu_bind cpu_bind;
    enum level unit; /* what CPU_BIND_BY_SLURM binds to; LEVEL_NODE to let Slurm choose */
    struct sets list;
};

/* The options that srun_step_read() knows. */
extern const struct old_names srun_step_options[];

/* Reads the job's line, and notes in the job what else it says. Clear the list either way. */
bool srun_step_read(struct srun_step *step, struct old_job *job, struct error *error);

/* A task's number of CPUs. */
static inline unsigned srun_step_width(const struct srun_step *step)
{
    return step->cpus_per_task ? step->cpus_per_task : 1;
}

/* How many of the step's tasks the machine has CPUs for. */
unsigned srun_step_count_room(const struct srun_step *step, const struct machine *machine);

/* Its settings are a step. */
node_binder srun_step_bind;

#endif
