/* A node's GPUs and network devices, and how far each is from a set of threads. */
#ifndef AFFINITY_MACHINE_DEVICE_H
#define AFFINITY_MACHINE_DEVICE_H

#include <hwloc.h>
#include <stdbool.h>

enum device_kind {
    DEVICE_GPU,
    DEVICE_INTERFACE, /* such as hsi0 */
    DEVICE_FABRIC,    /* of OpenFabrics, such as mlx5_0 */
    DEVICE_KIND_COUNT
};

enum vendor {
    VENDOR_OTHER,
    VENDOR_NVIDIA,
    VENDOR_AMD,
    VENDOR_INTEL,
    VENDOR_COUNT
};

/* Adjacent rows of the table of threads. */
struct span {
    unsigned first;
    unsigned count;
};

/* A GPU, or one name of a network card. */
struct device {
    enum device_kind kind;
    enum vendor vendor;
    unsigned function; /* the same for all names of one PCI function */
    unsigned port;     /* from 1; 0 if it is not known */
    char *name;        /* foreign text; "" for a GPU */

    /* The threads of the object to which it is attached, which may be none; then those of each
     * larger object around that, up to the whole node. */
    struct span *surroundings;
    unsigned surrounding_count;
};

/* Starts as {0}. In the order of the PCI bus. */
struct devices {
    struct device *list;
    unsigned count;
};

/* Finds those of a topology that was loaded with its I/O objects. False without memory. */
bool devices_read(struct devices *devices, hwloc_topology_t hwloc);

/* Adds a device with only a name and room for its surroundings. NULL without memory. */
struct device *devices_add(struct devices *devices, const char *name, unsigned surrounding_count);

void devices_clear(struct devices *devices);

/* 0 if it is attached above or within the `rows`; otherwise the number of threads in the smallest
 * object that holds both it and one of them. */
unsigned device_distance(const struct device *device, hwloc_const_bitmap_t rows);

/* The OpenFabrics name of the same PCI function, or NULL. */
const struct device *devices_find_fabric(const struct devices *devices,
                                         const struct device *device);

#endif
