#include "affinity/machine/pci.h"

#include <stdio.h>
#include <stdlib.h>

uint64_t pci_address(hwloc_obj_t function)
{
    const struct hwloc_pcidev_attr_s *address = &function->attr->pcidev;

    return (uint64_t)address->domain << 16 | (unsigned)address->bus << 8 |
           (unsigned)address->dev << 3 | address->func;
}

struct pci_name pci_name(hwloc_obj_t function)
{
    const struct hwloc_pcidev_attr_s *address = &function->attr->pcidev;
    struct pci_name name;

    snprintf(name.text, sizeof name.text, "%04x:%02x:%02x.%x", address->domain, address->bus,
             address->dev, address->func);
    return name;
}

static int compare_addresses(const void *left_pointer, const void *right_pointer)
{
    uint64_t left = pci_address(*(const hwloc_obj_t *)left_pointer);
    uint64_t right = pci_address(*(const hwloc_obj_t *)right_pointer);

    return (left > right) - (left < right);
}

hwloc_obj_t *pci_list_functions(hwloc_topology_t hwloc)
{
    unsigned count = hwloc_get_nbobjs_by_depth(hwloc, HWLOC_TYPE_DEPTH_PCI_DEVICE);
    hwloc_obj_t *functions = calloc(count + 1, sizeof(hwloc_obj_t));

    if (!functions)
        return NULL;
    for (unsigned i = 0; i < count; i++)
        functions[i] = hwloc_get_obj_by_depth(hwloc, HWLOC_TYPE_DEPTH_PCI_DEVICE, i);
    qsort(functions, count, sizeof(hwloc_obj_t), compare_addresses);
    return functions;
}
