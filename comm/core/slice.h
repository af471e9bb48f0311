/* A part of a long message, from when its receiver has chosen its way until it is in place. */
#ifndef COMM_CORE_SLICE_H
#define COMM_CORE_SLICE_H

#include "comm/core/request.h"

struct slice {
    struct list node;
    struct request *request;
    size_t offset;
    size_t length;
    size_t arrived; /* in fragments */
    struct lease lease;
    struct completion get;
    struct offer *offer; /* while it waits for fragments that it could do without */
};

/* For one whose bytes we have read ourselves. The request may be gone afterwards. */
void slice_finish_alone(struct slice *slice);

#endif
