/* The decision for a whole command line. Each component of a heterogeneous step is decided as if it
 * were an srun of its own, and their next sruns are then joined into one. */
#ifndef SPANK_DECIDE_HETEROGENEOUS_H
#define SPANK_DECIDE_HETEROGENEOUS_H

#include "spank/decide/components.h"
#include "spank/decide/decision.h"

/* For an ordinary step, this is decide(). The caller clears the decision. */
struct decision heterogeneous_decide(struct components *components);

#endif
