/* Renumbering the ranks of a layout. It never changes which sets of CPUs are used. */
#ifndef AFFINITY_LAYOUT_ORDER_H
#define AFFINITY_LAYOUT_ORDER_H

#include "affinity/layout/layout.h"

/* By node, then by anchor, then as placed. False without memory. */
bool order_sequentially(struct layout *layout);

#endif
