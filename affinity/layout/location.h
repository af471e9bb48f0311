/* Where a rank is in the machine's tree: all that matters of a layout for its traffic. */
#ifndef AFFINITY_LAYOUT_LOCATION_H
#define AFFINITY_LAYOUT_LOCATION_H

#include "affinity/layout/layout.h"

enum {
    BOUNDARY_COUNT = 6,
    SEVERAL_OBJECTS = 1 << 30 /* added to an object's number where the binding goes beyond it */
};

/* The levels whose boundaries messages cross, from the dearest: node, socket, NUMA, L3, L2, core.
 */
extern const enum level boundary_levels[BOUNDARY_COUNT];

struct location {
    unsigned row;                     /* of its first CPU */
    unsigned objects[BOUNDARY_COUNT]; /* those of that CPU, from 1; 0 for a cache that it lacks */
};

#define LOCATION_NUMBERS (sizeof(struct location) / sizeof(unsigned))

/* One for each rank. The caller frees the array; NULL without memory. */
struct location *locations_make(const struct layout *layout);

/* Their numbers, node by node, and then as each node's tree is walked. The caller frees the array;
 * NULL without memory. */
unsigned *locations_walk(const struct location *locations, unsigned count);

/* From 0. */
static inline unsigned location_node(const struct location *location)
{
    return location->objects[0] - 1;
}

/* A rank that may run on either side of a boundary is taken to cross it. */
static inline bool locations_cross(const struct location *from, const struct location *to,
                                   unsigned boundary)
{
    return from->objects[0] != to->objects[0] || from->objects[boundary] != to->objects[boundary] ||
           from->objects[boundary] >= SEVERAL_OBJECTS;
}

#endif
