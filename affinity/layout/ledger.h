/* The counters of one node's limited objects (docs/placement.md, "Limits"). */
#ifndef AFFINITY_LAYOUT_LEDGER_H
#define AFFINITY_LAYOUT_LEDGER_H

#include "affinity/layout/groups.h"

struct ledger;

/* Borrows the selection and the groups. NULL without memory. */
struct ledger *ledger_create(const struct selection *selection, const struct groups *groups,
                             const struct request *request, unsigned most_ranks);

void ledger_destroy(struct ledger *ledger);

/* Charges a rank at this anchor, unless that would exceed a limit. */
bool ledger_admit(struct ledger *ledger, unsigned anchor);

/* The levels whose limits a rank at this anchor would exceed, a bit for each. */
unsigned ledger_full_levels(struct ledger *ledger, unsigned anchor);

/* The levels whose limits have turned a position away, a bit for each. A limit that only ever did
 * so together with another is left out, as raising it alone would not help. */
unsigned ledger_decisive_levels(const struct ledger *ledger);

#endif
