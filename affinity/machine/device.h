/* A node's GPUs and network devices, and how far each is from a set of threads. */
#ifndef AFFINITY_MACHINE_DEVICE_H
#define AFFINITY_MACHINE_DEVICE_H

#include "affinity/machine/pci.h"

#include <hwloc.h>
#include <stdbool.h>

enum device_kind {
    DEVICE_GPU,
    DEVICE_INTERFACE, /* such as hsn0 */
    DEVICE_VERBS,     /* of OpenFabrics, such as mlx5_0 */
    DEVICE_CXI,       /* Slingshot's name for libfabric, such as cxi0 */
    DEVICE_KIND_COUNT
};

enum vendor {
    VENDOR_OTHER,
    VENDOR_NVIDIA,
    VENDOR_AMD,
    VENDOR_INTEL,
    VENDOR_COUNT
};

/* `nic=nearest` offers the last of these that a node has. */
enum fabric {
    FABRIC_OTHER,
    FABRIC_SLINGSHOT,
    FABRIC_OPENFABRICS,
    FABRIC_INFINIBAND,
    FABRIC_COUNT
};

/* Adjacent rows of the table of threads. */
struct span {
    unsigned first;
    unsigned count;
};

/* A GPU or a partition of one, or one name of a NIC. */
struct device {
    enum device_kind kind;
    enum vendor vendor;
    unsigned function;        /* the same for all names and partitions of one PCI function */
    char *name;               /* foreign text; for a GPU its UUID, or "" if that is not known */
    struct pci_name pci_name; /* "" in a topology that was decoded */

    enum fabric fabric;
    unsigned port; /* from 1; 0 if it is not known */
    bool is_down;

    /* The threads of the object to which it is attached, which may be none; then those of each
     * larger object around that, up to the whole node. */
    struct span *surroundings;
    unsigned surrounding_count;

    /* The PCI bridges above it, the outermost first and host bridges left out. */
    unsigned *bridges;
    unsigned bridge_count;
};

/* Starts as {0}. The NICs come in the order of the PCI bus, and the GPUs in that of their
 * numbers. */
struct devices {
    struct device *list;
    unsigned count;
};

/* Adds a device with only a name and room for its surroundings. NULL without memory. */
struct device *devices_add(struct devices *devices, const char *name, unsigned surrounding_count);

/* Adds a copy of `model` at the place of a PCI function, unless there are too many devices
 * already. False without memory. */
bool devices_add_at(struct devices *devices, const struct device *model, hwloc_topology_t hwloc,
                    hwloc_obj_t object);

/* Makes nodes that are built alike equal. */
void devices_forget_uuids(struct devices *devices);

void devices_clear(struct devices *devices);

/* 0 if it is attached above or within the `rows`; otherwise the number of threads in the smallest
 * object that holds both it and one of them. */
unsigned device_distance(const struct device *device, hwloc_const_bitmap_t rows);

/* How many PCI bridges lie above both. */
unsigned device_count_shared_bridges(const struct device *device, const struct device *other);

/* A NIC's name of that kind: the given one if it will do, else the first that is up, else NULL. */
const struct device *devices_find_name(const struct devices *devices, const struct device *nic,
                                       enum device_kind kind);

#endif
