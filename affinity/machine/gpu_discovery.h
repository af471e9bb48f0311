/* Finds a node's GPUs and their partitions, in the order in which their runtimes number them
 * (docs/placement.md, "Devices"). It needs no vendor's library. */
#ifndef AFFINITY_MACHINE_GPU_DISCOVERY_H
#define AFFINITY_MACHINE_GPU_DISCOVERY_H

#include "affinity/machine/device.h"

/* `functions` are those of pci_list_functions(). False without memory. */
bool gpus_discover(struct devices *devices, hwloc_topology_t hwloc, const hwloc_obj_t *functions);

#endif
