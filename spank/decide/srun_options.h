/* What the user asks of Slurm itself, read from srun's command line and variables. */
#ifndef SPANK_DECIDE_SRUN_OPTIONS_H
#define SPANK_DECIDE_SRUN_OPTIONS_H

#include "spank/decide/command_line.h"
#include "spank/gpu_bind.h"

/* Numbers are 0 where nothing was said. */
struct srun_options {
    unsigned job_id; /* 0 for a stand-alone srun, which makes its own job */
    unsigned least_nodes;
    unsigned most_nodes;
    unsigned tasks;
    unsigned tasks_per_node;
    unsigned tasks_per_gpu;
    unsigned gpus_per_task;
    unsigned cpus_per_task;
    unsigned threads_per_core;
    bool lists_nodes;         /* -w or -F */
    bool is_exact;            /* --exact, or what means that */
    bool keeps_slurms_layout; /* that, or a distribution of the user's own */
    bool binds_cpus;          /* --cpu-bind, to anything or to nothing */
    struct gpu_bind gpu_bind; /* --gpu-bind, or what spells or implies it */
    const char *near_memory;  /* for --mem-bind=local, the same as a value of membind; or NULL */
    bool starts_mpi_daemons;
    bool launches_no_ranks; /* mpirun's daemons, a shell, or nothing at all */
};

struct srun_options srun_options_read(const struct command_line *line);

/* --exclusive, and not one of its weaker forms, such as --exclusive=user. */
bool srun_asks_for_whole_nodes(const struct command_line *line);

/* Whether an option asks for GPUs by the job, the node or the socket. */
bool srun_asks_for_gpus(const struct command_line *line);

/* The count in a request for GPUs, such as "4", "a100:4" or "a100:2,v100:2"; 0 for NULL. */
unsigned srun_count_gpus(const char *request);

#endif
