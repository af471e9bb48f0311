/* Chooses which rank takes which location, so that heavy talkers share a node, then a socket, then
 * a cache (docs/traffic.md, "How ranks are ordered"). */
#ifndef AFFINITY_TRAFFIC_ARRANGE_H
#define AFFINITY_TRAFFIC_ARRANGE_H

#include "affinity/request/grid.h"
#include "affinity/traffic/traffic.h"

/* There is a location for each rank. `grid` is the traffic's, or NULL if that is not known. The
 * effort is that for one of so many `parts` of a job. Returns each rank's location, in an array
 * that the caller frees. */
unsigned *arrange_ranks(const struct traffic *traffic, const struct grid *grid,
                        const struct location *locations, unsigned parts);

#endif
