/* Keeps ranks that talk under one switch, as far as that costs no byte between nodes. */
#ifndef AFFINITY_TRAFFIC_ARRANGE_SWITCHES_H
#define AFFINITY_TRAFFIC_ARRANGE_SWITCHES_H

#include "affinity/request/grid.h"
#include "affinity/traffic/switches.h"

/* As arrange_ranks(). */
unsigned *arrange_under_switches(const struct traffic *traffic, const struct grid *grid,
                                 const struct location *locations, const struct switches *switches);

#endif
