/* Finds a node's NICs: each name of each PCI function, with its fabric and its ports' state. */
#ifndef AFFINITY_MACHINE_NIC_DISCOVERY_H
#define AFFINITY_MACHINE_NIC_DISCOVERY_H

#include "affinity/machine/device.h"

/* `functions` are those of pci_list_functions(). False without memory. */
bool nics_discover(struct devices *devices, hwloc_topology_t hwloc, const hwloc_obj_t *functions);

#endif
