/* Which nodes of its job a step may use, and how many tasks it has: what srun and the controller
 * would make of -N, -n, -w, -x, -r and their like. */
#ifndef SPANK_SRUN_EXTENT_H
#define SPANK_SRUN_EXTENT_H

#include "spank/srun/job.h"
#include "spank/srun/wishes.h"

struct extent {
    struct words candidates;    /* in the job's order */
    hwloc_const_bitmap_t *gpus; /* per candidate, the job's */
    unsigned node_count;        /* the step has so many of them: any, or else the first */
    unsigned task_count;        /* 0 if it is as many as the CPUs hold, at -c each */
    unsigned tasks_per_node;    /* 0 if not given, or if srun would ignore it */
};

/* Clear the extent whether or not this succeeds. */
bool extent_find(struct extent *extent, const struct job *job, const struct command_line *line,
                 const struct wishes *wishes, struct error *error);

static inline unsigned extent_count_gpus(const struct extent *extent, size_t candidate)
{
    return (unsigned)hwloc_bitmap_weight(extent->gpus[candidate]);
}

void extent_clear(struct extent *extent);

#endif
