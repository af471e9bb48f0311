/* Turns the cores that Slurm names for a job or step into this node's CPUs. */
#ifndef SPANK_NODE_CORES_H
#define SPANK_NODE_CORES_H

#include "affinity/machine/discovery.h"
#include "spank/compat.h"

/* Narrows the allowed CPUs to the cores in `item`: S_JOB_ALLOC_CORES or S_STEP_ALLOC_CORES. */
bool cores_keep_allocated(struct discovery *discovery, spank_t spank, spank_item_t item,
                          const char *node_name, struct error *error);

#endif
