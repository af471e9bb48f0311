/* Turns the cores that Slurm names for a job or step into this node's CPUs. */
#ifndef SPANK_NODE_CORES_H
#define SPANK_NODE_CORES_H

#include "affinity/machine/discovery.h"
#include "spank/compat.h"

/* Slurm numbers what slurm.conf calls cores, in hwloc's logical order. Where that file gives a node
 * with SMT one thread per core, as a plain "CPUs=" does, those are really threads. This returns how
 * many such single-threaded cores it gives the node, or 0 if that does not matter. It may call the
 * controller. */
unsigned cores_count_single_threads(spank_t spank, const char *node_name);

/* Whether the step has fewer of this node's cores than its job. */
bool cores_are_part_of_jobs(spank_t spank);

/* Narrows the allowed CPUs to the cores in `item`: S_JOB_ALLOC_CORES or S_STEP_ALLOC_CORES. */
bool cores_keep_allocated(struct discovery *discovery, spank_t spank, spank_item_t item,
                          unsigned single_threads, struct error *error);

#endif
