/* The GPUs that a step may use, and how their vendor's variable (CUDA_VISIBLE_DEVICES and its kin)
 * names each of them. */
#ifndef AFFINITY_MACHINE_VISIBLE_GPUS_H
#define AFFINITY_MACHINE_VISIBLE_GPUS_H

#include "affinity/machine/topology.h"
#include "common/words.h"

/* Starts as {0}. All three lists go by the GPUs' numbers. */
struct visible_gpus {
    const struct device **devices; /* with NULL last, as a machine wants them */
    struct words entries;          /* such as "2", "GPU-8f3e..." or "MIG-c1a0..." */
    unsigned *positions;           /* in the variable's list, as the GPU's runtime counts */
    unsigned count;
    bool has_mig;
    bool counts_from_zero; /* the entries are not Slurm's numbers: a device cgroup hides the rest */
};

/* Without Slurm, the variable chooses among the node's GPUs, or leaves them all. A list that is not
 * understood is an error. Clear the GPUs either way. */
bool visible_gpus_inherit(struct visible_gpus *gpus, const struct topology *topology,
                          char *const *variables, struct error *error);

/* Under Slurm, `numbers` choose them, and the variable only names them. One that the topology lacks
 * is its unplaced GPU. False without memory; clear the GPUs either way. */
bool visible_gpus_from_slurm(struct visible_gpus *gpus, const struct topology *topology,
                             hwloc_const_bitmap_t numbers, char *const *variables);

/* For a request that needs to know where GPUs are. On a node without any, it leaves none, for the
 * engine to refuse; and it fails if Slurm counts more than the node has. */
bool visible_gpus_require_places(struct visible_gpus *gpus, const struct topology *topology,
                                 struct error *error);

void visible_gpus_clear(struct visible_gpus *gpus);

/* NULL for VENDOR_OTHER. */
const char *vendor_variable(enum vendor vendor);

#endif
