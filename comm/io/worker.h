/* A thread that does a file's non-blocking accesses, in their order, while the program computes. */
#ifndef COMM_IO_WORKER_H
#define COMM_IO_WORKER_H

#include "comm/io/independent.h"
#include "common/list.h"

#include <stdatomic.h>

struct worker;

struct worker_job {
    struct list node;
    struct file_access *access;
    atomic_bool is_done;
};

/* NULL if the process can have no further thread. */
struct worker *worker_start(void);

void worker_give(struct worker *worker, struct worker_job *job);

/* Waits until its jobs are done. It may be NULL. */
void worker_stop(struct worker *worker);

#endif
