/* The order of a request with a traffic file or a grid. The installed `lama` works it out, as the
 * user (affinity/layout/srun_pipe.h). Both functions are false until it has. */
#ifndef SPANK_DECIDE_ORDERING_H
#define SPANK_DECIDE_ORDERING_H

#include "spank/decide/inner_step.h"

/* Finds a fault in the file before the job waits in the queue. `rank_count` is 0 if it is open. */
bool ordering_check(struct decision *decision, const struct facts *facts,
                    const struct request *request, unsigned rank_count);

/* Lets the ranks change places, and adds the task masks that tell the nodes. */
bool ordering_apply(struct inner_step *step, struct layout *layout, const struct request *request,
                    struct error *error);

#endif
