/* What srun prints, in place of a launch, for the `lama` command that has started it. */
#ifndef SPANK_DECIDE_DESCRIPTION_H
#define SPANK_DECIDE_DESCRIPTION_H

#include "spank/decide/inner_step.h"

/* For `lama explore`. The request's numbers include what Slurm's own options stand for. */
bool description_of_step(struct decision *decision, const struct request *request,
                         const struct layout *layout);

/* For `lama plan --job`. */
bool description_of_job(struct inner_step *step, const struct request *request,
                        struct error *error);

#endif
