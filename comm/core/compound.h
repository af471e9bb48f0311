/* A request that is complete once some others are, its steps. */
#ifndef COMM_CORE_COMPOUND_H
#define COMM_CORE_COMPOUND_H

#include "comm/core/request.h"

/* It is under way. It frees the scratch memory, which may be NULL, when it completes. */
struct request *compound_create(struct rank *rank, struct communicator *communicator,
                                void *scratch);

/* For a request that is not complete. */
static inline void compound_adopt(struct request *compound, struct request *step)
{
    step->parent = compound;
    compound->whole.steps_under_way++;
}

/* These take over a request whose key is set, and start it. The compound may have one receive,
 * whose outcome becomes its own. */
void compound_send(struct request *compound, struct request *send);
void compound_receive(struct request *compound, struct request *receive);

/* Follows the last step. */
void compound_close(struct request *compound);

/* Only its receive can be cancelled. */
void compound_cancel(struct request *compound);

#endif
