/* A node as a request meets it: its hardware, and the part of that which the job may use. */
#ifndef AFFINITY_MACHINE_MACHINE_H
#define AFFINITY_MACHINE_MACHINE_H

#include "affinity/machine/topology.h"

/* All the pointers are borrowed. */
struct machine {
    const char *name;
    const struct topology *topology;
    hwloc_const_bitmap_t allowed_cpus;

    /* The GPUs that may be used, by their numbers and with NULL last; NULL for all the topology's.
     * A GPU is there once for each of its MIG instances. */
    const struct device *const *gpus;

    unsigned most_ranks; /* a limit like K:n for this node alone; 0 for none */
};

/* Whether every request gives the same on both. */
bool machine_is_like(const struct machine *machine, const struct machine *other);

/* Whether all their CPUs are allowed. */
bool machines_are_whole(const struct machine *machines, unsigned count);

/* GPUs are numbered from 0 among those that may be used. NULL beyond the last. */
const struct device *machine_find_gpu(const struct machine *machine, unsigned number);
unsigned machine_count_gpus(const struct machine *machine);

#endif
