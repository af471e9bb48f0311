/* One node's part of the sweep: its positions, in the order in which the map visits them. */
#ifndef AFFINITY_LAYOUT_SWEEP_H
#define AFFINITY_LAYOUT_SWEEP_H

#include "affinity/layout/groups.h"

#include <stdint.h>

struct position {
    uint16_t coordinates[LEVEL_COUNT]; /* by place in the map; that of `n` is left 0 */
    uint16_t anchor;                   /* a row of the selection */
};

struct sweep {
    unsigned length;
    struct position *positions;
};

/* False without memory. Clear the sweep either way. */
bool sweep_make(struct sweep *sweep, const struct selection *selection, const struct groups *groups,
                const struct map *map);

void sweep_clear(struct sweep *sweep);

/* Orders two positions, of any nodes, by the tokens from `first_token` on. Like strcmp(). */
int position_compare(const struct position *left, const struct position *right,
                     unsigned first_token);

#endif
