/* One step on one node. slurmstepd fills this once, and each task inherits a copy. */
#ifndef SPANK_NODE_STEP_H
#define SPANK_NODE_STEP_H

#include "affinity/machine/discovery.h"
#include "affinity/machine/visible_gpus.h"
#include "spank/compat.h"
#include "spank/ticket.h"

#include <stdatomic.h>

/* What slurmstepd finds out after it has forked the tasks, and what they tell each other. Slurm
 * holds all tasks until the last is forked. The page is gone from a task when it execs. */
struct outcome {
    bool failed;
    struct error error;
    bool confined; /* the tasks have cpusets of their own */
    atomic_flag told_user;
    atomic_flag warned_of_threads;
};

struct step {
    bool active; /* it has a ticket */
    uid_t user;
    uint32_t job_id;
    uint32_t step_id;
    uint32_t node_number;
    uint32_t node_count;
    uint32_t rank_count;
    uint32_t task_count; /* on this node */
    unsigned *ranks;     /* per task */

    spank_t spank;           /* that of the hook which is running */
    unsigned single_threads; /* see cores.h */
    char *master;            /* for `torch`; NULL if it is not known */
    char *ticket_text;
    struct ticket ticket;
    struct request request;
    struct discovery discovery;
    struct machine machine;
    struct layout *layout;     /* of this node's tasks; NULL if they are not to be bound */
    unsigned long *affinities; /* shared with the tasks; see placement.h */

    hwloc_bitmap_t gpu_numbers; /* Slurm's; NULL where it does not hand out this node's GPUs */
    struct visible_gpus gpus;
    struct words gpu_variables; /* as Slurm set them for the whole step */
    bool gpus_are_slurms;       /* its binding stands, and its variables are left alone */

    bool wants_cpusets;
    char **cpuset_folders; /* per task: the cgroup that we made, or NULL */
    struct error warning;  /* for the user; without text if there is none */
    struct outcome *outcome;
    struct outcome unshared_outcome; /* if there is no memory for the page */
};

/* There is one slurmstepd for each step. */
extern struct step this_step;

void step_fail(struct step *step, const struct error *error);

/* The request, or the role of it, by which a task of the layout was placed. */
static inline const struct request *step_find_role(const struct step *step, unsigned task)
{
    return request_role(&step->request, step->layout->ranks[task].role);
}

/* The job's variables; in a task, the task's. */
char **step_variables(const struct step *step);

#endif
