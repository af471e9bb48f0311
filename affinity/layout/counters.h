/* The counters of one node's limited objects (docs/placement.md, "Limits"). */
#ifndef AFFINITY_LAYOUT_COUNTERS_H
#define AFFINITY_LAYOUT_COUNTERS_H

#include "affinity/layout/groups.h"

struct counters;

/* Borrows the selection and the groups. NULL without memory. */
struct counters *counters_create(const struct selection *selection, const struct groups *groups,
                                 const struct request *request, unsigned most_ranks);

void counters_destroy(struct counters *counters);

/* Charges a rank at this anchor, unless that would exceed a limit. */
bool counters_admit(struct counters *counters, unsigned anchor);

/* The levels whose limits a rank at this anchor would exceed, a bit for each. */
unsigned counters_full_levels(struct counters *counters, unsigned anchor);

/* The levels whose limits have turned a position away, a bit for each. A limit that only ever did
 * so together with another is left out, as raising it alone would not help. */
unsigned counters_decisive_levels(const struct counters *counters);

#endif
