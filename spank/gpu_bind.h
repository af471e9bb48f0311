/* Slurm's binding of GPUs to tasks: --gpu-bind, and the options that spell or imply it.
 *
 * Some kinds name each task's GPUs, and that stands. The others ask for what is near, and Slurm
 * would answer them for the CPUs that the task has before we move it. So those we answer too. */
#ifndef SPANK_GPU_BIND_H
#define SPANK_GPU_BIND_H

#include "affinity/layout/layout.h"

#include <stdio.h>

enum gpu_bind_kind {
    GPU_BIND_NONE,
    GPU_BIND_CLOSEST,
    GPU_BIND_SINGLE,
    GPU_BIND_PER_TASK,
    GPU_BIND_MAP,
    GPU_BIND_MASK
};

struct gpu_bind {
    enum gpu_bind_kind kind;
    unsigned count;   /* of single and per_task */
    const char *list; /* of map and mask; borrowed, and it may go on beyond its end */
};

/* Reads a value of --gpu-bind, such as "verbose,map_gpu:1,0*2". Any other text binds nothing. */
struct gpu_bind gpu_bind_parse(const char *text);

void gpu_bind_write(FILE *stream, struct gpu_bind bind);

/* Whether Slurm's answer depends on the task's CPUs. From 23.11, that of per_task does. */
bool gpu_bind_follows_cpus(struct gpu_bind bind);

/* For how many tasks a map or a mask has an entry before it starts again; 0 for other kinds. */
unsigned gpu_bind_count_listed(struct gpu_bind bind);

/* Adds to `gpus` the numbers, among the step's `gpu_count`, that a map or a mask names for a task;
 * or for per_task, its run of them. `slurms` are their numbers on the node, if a map counts so. */
void gpu_bind_name(hwloc_bitmap_t gpus, struct gpu_bind bind, unsigned task, unsigned gpu_count,
                   hwloc_const_bitmap_t slurms);

/* Adds to `gpus` those that are nearest to a rank of one node's layout. With a `count` it adds so
 * many, passes over those that are `taken`, and takes them. False without memory. */
bool gpu_bind_find_nearest(hwloc_bitmap_t gpus, const struct layout *layout, unsigned rank,
                           unsigned count, hwloc_bitmap_t taken);

#endif
