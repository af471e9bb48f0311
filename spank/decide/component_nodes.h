/* Which nodes each component gets where a heterogeneous step divides an ordinary job. Slurm gives
 * no two of them the same node, and would choose only after we have planned. */
#ifndef SPANK_DECIDE_COMPONENT_NODES_H
#define SPANK_DECIDE_COMPONENT_NODES_H

#include "spank/decide/components.h"
#include "spank/decide/decision.h"

/* Fills each component's `own_nodes`. If it is false, the decision is a refusal or a look-up. */
bool component_nodes_divide(struct components *components, struct decision *decision);

#endif
