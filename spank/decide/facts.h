/* What is there: the job, its nodes and the cluster. Each fact costs a call to the controller, a
 * step or a child, so it is looked up only when a decision has asked for it. */
#ifndef SPANK_DECIDE_FACTS_H
#define SPANK_DECIDE_FACTS_H

#include "affinity/request/rankfile.h"
#include "common/words.h"
#include "spank/survey.h"

/* With each, the members of `struct facts` that it fills, and those of the decision that ask. */
enum fact {
    FACT_RANKFILE,    /* `rankfile`, from `path` */
    FACT_JOB,         /* `job`, for `job_id`; or for a component of that job */
    FACT_HOST_LISTS,  /* `required_hosts` and `excluded_hosts` */
    FACT_CLUSTER,     /* `cluster` and `partition` */
    FACT_TOPOLOGY,    /* `survey`, by a probe of `nodes`, if need be `with_devices` */
    FACT_STEP_LAYOUT, /* `survey`, by the probe in `invocation` */
    FACT_ORDER_CHECK, /* nothing; `invocation` of `lama` must succeed, or `text` is to blame */
    FACT_ORDER,       /* `order`, which such an invocation prints */
};

/* A running job, as the controller has it. */
struct job {
    unsigned id;
    unsigned het_job_id; /* of the whole, if this is a component; else 0 */
    unsigned het_group;
    char *partition;
    struct words nodes;
    hwloc_bitmap_t *gpus;         /* per node */
    unsigned gpus_asked_per_node; /* a step inherits this request; 0 for none */
    bool asks_for_gpus;           /* in any way; with --exclusive it holds them even if not */
    unsigned cpu_count;
    char *identity; /* differs if the job is requeued or resized, or its id is used again */
};

/* All the nodes in slurm.conf. */
struct cluster {
    struct cluster_node {
        const char *name; /* any of these three may be NULL */
        const char *address;
        const char *hostname;
        unsigned gpus;
    } * nodes;
    unsigned count;
    const char *failure; /* why the controller has not said, or NULL */
};

/* Those that a stand-alone srun's job could get by -p, -w and -x, whatever their features and
 * state. The required ones come first, and then the largest. */
struct partition {
    struct partition_node {
        unsigned cores;
        unsigned threads_per_core;
        unsigned sockets;
        unsigned gpus;
        bool is_required; /* by -w */
    } * nodes;
    unsigned count;
    unsigned required_count;
};

/* The step that this srun has created, and would launch if we let it. */
struct own_step {
    char *const *variables; /* as srun has set them for it; NULL before there is a step */
    uint32_t job_id;
    uint32_t node_count;
    uint32_t task_count;
};

struct facts {
    /* These are known without asking. */
    bool is_debugged;    /* a parallel debugger waits for this srun's table of tasks (MPIR) */
    bool leaves_cluster; /* --clusters may send the step to another cluster */
    struct own_step own_step;
    struct words
        own_nodes; /* where the components of a step divide one job: this one's; else none */

    unsigned known; /* a bit for each `enum fact` */
    struct rankfile rankfile;
    struct job job;
    struct words required_hosts; /* by -w or -F; sorted by strcmp(), without repeats */
    struct words excluded_hosts; /* by -x; likewise */
    struct cluster cluster;
    struct partition partition;
    struct survey survey;
    char *order;
};

#endif
