/* A read or a write of a file, from its start to its end. The blocking forms wait for the same.
 *
 * In a collective one, the members first tell each other what they access. If that is interleaved,
 * it goes through aggregators (exchange.h), and otherwise each does its own. Last, they agree on
 * any failure. */
#ifndef COMM_IO_TRANSFER_H
#define COMM_IO_TRANSFER_H

#include "comm/io/exchange.h"
#include "comm/io/worker.h"

enum transfer_stage {
    TRANSFER_SUMMARISING,
    TRANSFER_MOVING,
    TRANSFER_AGREEING,
};

struct file_transfer {
    /* The caller sets these, and zeroes the rest. Of the access it sets the direction, the
     * selection, the data, and any error that it has had, after which the data must be empty. */
    struct file *file;
    struct file_access access;
    bool is_collective;
    bool is_blocking;
    /* It may be called at once. The transfer is the caller's again, with the next. */
    void (*at_end)(struct file_transfer *transfer);
    struct failure failure;

    struct progress_hook hook;
    enum transfer_stage stage;
    bool has_gone_ahead; /* with its own access, before it has heard from the others */
    int aggregator_error;
    struct request *collective; /* the one that is under way, or NULL */
    struct schedule *agreement;
    struct summary *summaries;
    struct exchange exchange;
    struct aggregator *aggregator;
    struct answerer *answerer;
    struct worker_job job; /* its access is NULL unless the worker has it */
};

void transfer_start(struct file_transfer *transfer);

#endif
