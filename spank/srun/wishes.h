/* What the user asks of Slurm itself, read from srun's command line and variables. */
#ifndef SPANK_SRUN_WISHES_H
#define SPANK_SRUN_WISHES_H

#include "spank/gpu_bind.h"
#include "spank/srun/command_line.h"

/* Numbers are 0 where nothing was said. */
struct wishes {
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
    bool keeps_slurms_layout; /* --exact, or a distribution of the user's own */
    bool binds_cpus;          /* --cpu-bind, to anything or to nothing */
    struct gpu_bind gpu_bind; /* --gpu-bind, or what spells or implies it */
    const char *near_memory;  /* for --mem-bind=local, the same as a value of membind; or NULL */
    bool is_heterogeneous;
    bool launches_no_ranks; /* mpirun's daemons, a shell, or nothing at all */
};

struct wishes wishes_read(const struct command_line *line);

/* --exclusive, and not one of its weaker forms, such as --exclusive=user. */
bool wishes_whole_nodes(const struct command_line *line);

/* Whether an option asks for GPUs by the job, the node or the socket. */
bool wishes_name_gpus(const struct command_line *line);

/* The count in a request for GPUs, such as "4", "a100:4" or "a100:2,v100:2"; 0 for NULL. */
unsigned wishes_count_gpus(const char *request);

#endif
