/* What srun tells the nodes about a step: one variable of NAME=VALUE fields, joined by ';', which
 * is escaped in values. Any user can forge it, so the node limits its length and checks it like a
 * command line. */
#ifndef SPANK_TICKET_H
#define SPANK_TICKET_H

#include "affinity/layout/layout.h"
#include "affinity/request/options.h"
#include "spank/digest.h"
#include "spank/gpu_bind.h"

/* All our variables start so: with --export, srun passes on only what begins with SLURM_. None of
 * them reaches the user's program. */
#define VARIABLE_PREFIX "SLURM_LAMA_"
#define TICKET_VARIABLE VARIABLE_PREFIX "TICKET"

/* Where srun has planned too: the text of digests_format(). */
#define DIGESTS_VARIABLE VARIABLE_PREFIX "DIGESTS"

/* For `torch`: the host of rank 0, unless the step is heterogeneous or srun has not waited for it.
 */
#define MASTER_VARIABLE VARIABLE_PREFIX "MASTER"

/* Followed by the name of a variable that a second srun changes. It holds the value that tasks
 * would have seen without it; empty for none. */
#define RESTORE_PREFIX VARIABLE_PREFIX "RESTORE_"

enum ticket_kind {
    TICKET_REQUEST, /* bind, or fail */
    TICKET_DEFAULT, /* bind, or step aside */
    TICKET_REPORT,  /* leave Slurm's binding, and at most show it or set some variables */
    TICKET_PROBE,   /* describe the node, and run nothing */
    TICKET_KIND_COUNT
};

/* Numbers are 0 where they do not apply. */
struct ticket {
    enum ticket_kind kind;
    struct options options;
    unsigned cpus_per_task;
    unsigned tasks_per_node;
    unsigned threads_per_core;
    unsigned warning_node; /* 1 + the only node that warns of a default that cannot be met */

    struct gpu_bind gpu_bind; /* what the user has asked of Slurm */
    bool slurm_binds_gpus;    /* and Slurm still knows of it */
    bool gpus_are_optional; /* they are only the default's, for a step to which Slurm has given some
                             */
    bool warned_of_gpus;    /* srun has looked for idle ones */

    bool keeps_slurms_layout; /* otherwise the step should have all the job's CPUs here */
    bool keeps_cpus;          /* the options only add to the user's own --cpu-bind */
    bool probes_step; /* a probe tells of its own step's tasks and CPUs, and not of the job's */
    struct digest_scope digest_scope;
};

/* The caller frees the text; NULL without memory. */
char *ticket_encode(const struct ticket *ticket);

/* Cuts up `text`, into which the ticket then points. */
bool ticket_decode(char *text, struct ticket *ticket, struct error *error);

/* The options, with Slurm's numbers in place of those that are not given. */
bool ticket_make_request(const struct ticket *ticket, struct request *request, struct error *error);

#endif
