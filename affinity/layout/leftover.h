/* The machines as a later role meets them: without the cores that earlier roles touch. */
#ifndef AFFINITY_LAYOUT_LEFTOVER_H
#define AFFINITY_LAYOUT_LEFTOVER_H

#include "affinity/layout/role.h"

/* Starts with only `machines` set, to the layout's. */
struct leftover {
    const struct machine *machines;
    struct machine *copies; /* which `machines` become with the first subtraction */
    hwloc_bitmap_t *cpus;   /* their allowed CPUs */
    unsigned count;
};

/* Takes away what the role's ranks have in the layout. False without memory. */
bool leftover_subtract(struct leftover *leftover, const struct layout *layout,
                       const struct role *role);

void leftover_clear(struct leftover *leftover);

#endif
