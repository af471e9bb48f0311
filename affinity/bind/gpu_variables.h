/* The variables that show a task its GPUs. */
#ifndef AFFINITY_BIND_GPU_VARIABLES_H
#define AFFINITY_BIND_GPU_VARIABLES_H

#include "affinity/machine/visible_gpus.h"

/* As environment_describe(), for a task whose GPUs have the numbers in `own`, which is not empty.
 * With `keeps_all` it still sees the others. */
void gpu_variables_describe(struct words *changes, const struct visible_gpus *gpus,
                            hwloc_const_bitmap_t own, bool keeps_all, char *const *variables);

#endif
