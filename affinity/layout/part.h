/* One of N equal parts of a node: its share of the CPUs, and the devices that go with that. Runs
 * that take different parts have nothing in common, as long as the node has a device for each. */
#ifndef AFFINITY_LAYOUT_PART_H
#define AFFINITY_LAYOUT_PART_H

#include "affinity/layout/devices.h"

/* Starts as {0}. */
struct part {
    hwloc_bitmap_t cpus;         /* without those that `cpus` and `spare` drop */
    struct part_devices devices; /* of the kinds of device that the request asks for */
};

/* Clear the part either way. */
bool part_find(struct part *part, const struct machine *machine, const struct request *request,
               struct error *error);

void part_clear(struct part *part);

#endif
