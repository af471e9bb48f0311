/* The nodes as one role meets them: only its part of each, and without the cores that earlier roles
 * touch. Parts are cut from the whole node, so that a role cannot stray into another run's. */
#ifndef AFFINITY_LAYOUT_LEFTOVER_H
#define AFFINITY_LAYOUT_LEFTOVER_H

#include "affinity/layout/part.h"

struct leftover {
    const struct machine *machines;
    struct part_devices *parts; /* per node; NULL without a part */
    struct request request;     /* a shallow copy, less what the machines already leave out */

    unsigned node_count;
    struct machine *own_machines;
    struct leftover_node *nodes;
};

/* `earlier` are the layouts of so many roles. Under the map `gpu`, a part's machines number its
 * GPUs from 0. Clear the leftover either way. */
bool leftover_make(struct leftover *leftover, const struct machine *machines, unsigned node_count,
                   const struct request *request, struct layout *const *earlier,
                   unsigned earlier_count, struct error *error);

void leftover_clear(struct leftover *leftover);

#endif
