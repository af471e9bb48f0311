/* Which nodes of its job a step may use, and how many tasks it has: what srun and the controller
 * would make of -N, -n, -w, -x, -r and their like. */
#ifndef SPANK_DECIDE_STEP_SIZE_H
#define SPANK_DECIDE_STEP_SIZE_H

#include "spank/decide/facts.h"
#include "spank/decide/srun_options.h"

struct step_size {
    struct words candidates;    /* in the job's order */
    hwloc_const_bitmap_t *gpus; /* per candidate, the job's */
    unsigned node_count;        /* the step has so many of them: any, or else the first */
    unsigned task_count;        /* 0 if it is as many as the CPUs hold, at -c each */
    unsigned tasks_per_node;    /* 0 if not given, or if srun would ignore it */
};

/* Clear the size whether or not this succeeds. */
bool step_size_find(struct step_size *size, const struct facts *facts,
                    const struct command_line *line, const struct srun_options *srun,
                    struct error *error);

static inline unsigned step_size_count_gpus(const struct step_size *size, size_t candidate)
{
    return (unsigned)hwloc_bitmap_weight(size->gpus[candidate]);
}

void step_size_clear(struct step_size *size);

#endif
