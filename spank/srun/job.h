/* A running job, as the controller has it. */
#ifndef SPANK_SRUN_JOB_H
#define SPANK_SRUN_JOB_H

#include "common/error.h"
#include "common/words.h"

#include <hwloc.h>

struct job {
    unsigned id;
    char *partition;
    struct words nodes;
    hwloc_bitmap_t *gpus;         /* per node */
    unsigned gpus_asked_per_node; /* a step inherits this wish; 0 for none */
    unsigned cpu_count;
    bool is_heterogeneous;
    char *identity; /* differs if the job is requeued or resized, or its id is used again */
};

/* Clear the job whether or not this succeeds. */
bool job_load(struct job *job, unsigned id, struct error *error);

void job_clear(struct job *job);

/* Adds the names in a list such as "n[1-4],m7". As for srun, a list with a slash is a file. */
void hosts_expand(struct words *names, const char *list);

#endif
