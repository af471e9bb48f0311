/* What srun tells `lama` of a job, where DESCRIBE_VARIABLE is DESCRIBE_JOB: all that it would plan
 * a step from. It plans nothing itself, so that `lama` can explain a request that does not fit.
 *
 * The text is a line of numbers, a line of NAME=VALUE options, and a line
 * "NAME CPUS GPUS MOST_RANKS TOPOLOGY" for each node, with "=" for the topology of the line before.
 */
#ifndef AFFINITY_LAYOUT_JOB_PIPE_H
#define AFFINITY_LAYOUT_JOB_PIPE_H

#include "affinity/machine/machine.h"
#include "affinity/request/options.h"

#include <stdio.h>

#define DESCRIBE_JOB "job"
#define ALL_GPUS "all"
#define NO_GPUS "none"

/* What a step gets from its job and its site, besides nodes. A number is 0 where none is set. */
struct step_terms {
    struct options options; /* the step's own, over the job's and the site's default */
    unsigned rank_count;
    unsigned cpus_per_task;
    unsigned tasks_per_node;
    unsigned threads_per_core;
    bool slurm_binds_gpus;
    bool gpus_are_optional; /* a `gpu=all` is only the default's, for nodes that have some */
};

/* A machine as texts, which are borrowed. */
struct node_description {
    const char *name;
    const char *cpus;
    const char *gpus; /* ALL_GPUS, NO_GPUS or a list, in which MIG can go beyond the topology's */
    const char *topology; /* see affinity/machine/encoding.h */
    unsigned most_ranks;
};

struct described_job {
    struct step_terms terms;
    struct node_description *nodes; /* the caller frees the array, even after a failure */
    unsigned node_count;
};

/* False without memory. */
bool job_pipe_write(FILE *stream, const struct step_terms *terms, const struct machine *machines,
                    unsigned node_count);

/* Cuts up the text, which may have other lines too, and points into it. */
bool job_pipe_read(char *text, struct described_job *job);

#endif
