/* Chooses which rank takes which spot, so that heavy talkers share a node, then a socket, then a
 * cache (docs/traffic.md, "How ranks are ordered"). */
#ifndef AFFINITY_TRAFFIC_ARRANGE_H
#define AFFINITY_TRAFFIC_ARRANGE_H

#include "affinity/request/grid.h"
#include "affinity/traffic/traffic.h"

/* There is a spot for each rank. `grid` is the traffic's, or NULL if that is not known. Returns
 * each rank's spot, in an array that the caller frees. */
unsigned *arrange_ranks(const struct traffic *traffic, const struct grid *grid,
                        const struct spot *spots);

#endif
