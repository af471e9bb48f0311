/* One set of options for the whole job: of several that are simulated, the first that leaves the
 * fewest kinds of finding, and brings no new one. */
#ifndef AFFINITY_DOCTOR_ADVICE_H
#define AFFINITY_DOCTOR_ADVICE_H

#include "affinity/doctor/finding.h"
#include "affinity/doctor/observation.h"
#include "common/words.h"

/* Starts as {0}. */
struct advice {
    struct words options; /* for srun */
    unsigned cured;       /* a bit for each kind of finding */
    struct words remarks; /* sentences on what else it takes */
};

/* `found` has a bit for each kind. */
struct advice advice_find(const struct observations *observed, unsigned found);
void advice_clear(struct advice *advice);

#endif
