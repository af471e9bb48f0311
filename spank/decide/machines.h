/* The nodes that a step may use, as the engine takes them. */
#ifndef SPANK_DECIDE_MACHINES_H
#define SPANK_DECIDE_MACHINES_H

#include "spank/decide/inner_step.h"

/* One for each of the step's candidates; `with_gpus`, each has those that the step will get. NULL
 * for an error, or for a fact that is missing. */
struct machine *machines_list(struct inner_step *step, const struct request *request,
                              bool with_gpus, struct error *error);

void machines_free(struct machine *machines, const struct inner_step *step);

#endif
