/* The order of a request with a traffic file or a grid. The installed `lama` works it out, as the
 * user (affinity/layout/srun_pipe.h). */
#ifndef SPANK_SRUN_ORDERING_H
#define SPANK_SRUN_ORDERING_H

#include "affinity/layout/layout.h"
#include "common/words.h"

/* Finds a fault in the file before the job waits in the queue. `rank_count` is 0 if it is open. */
bool ordering_check(const struct request *request, unsigned rank_count, struct error *error);

/* Lets the ranks change places, and adds the seats that tell the nodes to the variables. */
bool ordering_apply(struct layout *layout, const struct request *request, struct words *variables,
                    struct error *error);

#endif
