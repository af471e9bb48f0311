/* The words for a request that does not fit. Each function sets the error and returns false. */
#ifndef AFFINITY_LAYOUT_REFUSAL_H
#define AFFINITY_LAYOUT_REFUSAL_H

#include "affinity/layout/cohort.h"
#include "affinity/layout/layout.h"

/* The request leaves nothing of this node. */
bool refuse_no_cpus(const struct machine *machine, const struct request *request,
                    struct error *error);

/* No node has a single position. */
bool refuse_empty_sweep(const struct cohorts *cohorts, const struct request *request,
                        struct error *error);

/* `layout` holds all the ranks that fit, and they are fewer than `wanted`. */
bool refuse_surplus(const struct layout *layout, const struct cohorts *cohorts,
                    const struct request *request, unsigned wanted, struct error *error);

#endif
