/* The traffic that a request orders its ranks by: that of its file, or of its grid's neighbours. */
#ifndef AFFINITY_TRAFFIC_PATTERN_H
#define AFFINITY_TRAFFIC_PATTERN_H

#include "affinity/traffic/switches.h"

/* `rank_count` is 0 if the pattern is to say. Clear the traffic either way. */
bool pattern_load(struct traffic *traffic, const struct request *request, unsigned rank_count,
                  struct error *error);

/* Makes traffic that does not state its ranks have so many, if it has no more. 0 changes nothing.
 */
bool pattern_fit(struct traffic *traffic, const char *name, unsigned rank_count,
                 struct error *error);

/* arrange_under_switches() for that pattern. */
unsigned *pattern_arrange(const struct traffic *traffic, const struct request *request,
                          const struct location *locations, const struct switches *switches);

/* The layout of any request. With an order and a `rank_count` of 0, it has the pattern's ranks. */
struct layout *pattern_place(const struct request *request, const struct machine *machines,
                             unsigned node_count, const struct switches *switches,
                             unsigned rank_count, struct error *error);

#endif
