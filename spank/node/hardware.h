/* This node as slurmstepd finds it: its topology, and the CPUs that Slurm gave the job or step. */
#ifndef SPANK_NODE_HARDWARE_H
#define SPANK_NODE_HARDWARE_H

#include "affinity/machine/discovery.h"
#include "spank/compat.h"

/* Discovers the node in a child process. There we can turn off hwloc's plugins, which would load
 * GPU vendors' libraries, without touching the environment of a threaded daemon; and a crash or a
 * hang in hwloc costs only this step. Only slurmd's own HWLOC_ variables count, never the job's. */
bool hardware_discover(struct discovery *discovery, struct error *error);

/* Narrows the allowed CPUs to the cores in `item`: S_JOB_ALLOC_CORES or S_STEP_ALLOC_CORES. */
bool hardware_keep_allocated(struct discovery *discovery, spank_t spank, spank_item_t item,
                             const char *node_name, struct error *error);

#endif
