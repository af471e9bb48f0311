/* A node's PCI functions, in a topology that was loaded with its I/O objects. */
#ifndef AFFINITY_MACHINE_PCI_H
#define AFFINITY_MACHINE_PCI_H

#include <hwloc.h>
#include <stdint.h>

/* In the order of the bus, with NULL last. The caller frees the list; NULL without memory. */
hwloc_obj_t *pci_list_functions(hwloc_topology_t hwloc);

/* The domain, and in the low 16 bits the bus, device and function. */
uint64_t pci_address(hwloc_obj_t function);

struct pci_name {
    char text[sizeof "12345678:12:12.12"];
};

/* As the kernel writes it: "0000:c1:00.0". */
struct pci_name pci_name(hwloc_obj_t function);

#endif
