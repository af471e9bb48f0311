/* Renumbering the ranks of a layout. It never changes which sets of CPUs are used. */
#ifndef AFFINITY_LAYOUT_ORDER_H
#define AFFINITY_LAYOUT_ORDER_H

#include "affinity/layout/layout.h"

/* By node, then by anchor, then as placed. False without memory. */
bool order_sequentially(struct layout *layout);

/* Gives each rank the place of the rank that `places` names for it. Fails unless every place is
 * named once. */
bool order_by_places(struct layout *layout, const unsigned *places, struct error *error);

#endif
