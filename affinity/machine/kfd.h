/* The GPUs of AMD's compute driver on a live node. ROCm counts them in this order, and each
 * partition of a GPU is one of them. */
#ifndef AFFINITY_MACHINE_KFD_H
#define AFFINITY_MACHINE_KFD_H

#include <hwloc.h>
#include <stdbool.h>
#include <stdint.h>

struct kfd_gpu {
    hwloc_obj_t function;
    uint64_t unique_id; /* 0 if it is not known */
};

/* `functions` are the node's AMD GPUs in the order of the bus, with NULL last. `gpus` has room for
 * MOST_DEVICES. Returns how many there are: 0 without the driver. */
unsigned kfd_list_gpus(struct kfd_gpu *gpus, hwloc_topology_t hwloc, const hwloc_obj_t *functions);

#endif
