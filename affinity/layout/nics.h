/* Sets of a node's network devices: those that a pattern offers, and those that a rank has. */
#ifndef AFFINITY_LAYOUT_NICS_H
#define AFFINITY_LAYOUT_NICS_H

#include "affinity/machine/machine.h"
#include "affinity/request/request.h"

/* Adds their indexes among the topology's devices, one for each PCI function. False without
 * memory. */
bool nics_find(hwloc_bitmap_t nics, const struct devices *devices, const char *pattern);

/* Moves on to the next of some NICs in the order of their names, from NULL; NULL after the last. */
const struct device *nics_next(const struct devices *devices, hwloc_const_bitmap_t nics,
                               const struct device *previous);

/* Their names in that order, with commas. The caller frees the text; NULL without memory. */
char *nics_format(const struct devices *devices, hwloc_const_bitmap_t nics);

/* Sets the error for a node on which there are none, and returns false. */
bool nics_refuse(const struct machine *machine, const struct request *request, struct error *error);

#endif
