/* The traffic file of a job (docs/traffic.md, "The file"). This is written against MPI alone, so it
 * serves our own library and, through PMPI, the others. */
#ifndef COMM_RECORD_RECORDING_H
#define COMM_RECORD_RECORDING_H

#include "comm/record/timeline.h"
#include "common/error.h"
#include "common/text.h"
#include "common/variables.h"

#include <stdint.h>
#include <stdio.h>

enum {
    RECORDED_TO_ALL = AWAITS_COLLECTIVE /* for a collective whose messages cannot be seen */
};

enum row_kind {
    ROW_PROGRAM, /* its own messages, and its one-sided operations */
    ROW_COLLECTIVE,
    ROW_EXCHANGE, /* the blocks of Alltoall and its kin, which go between their ranks in any layout
                   */
    ROW_KIND_COUNT
};

struct counter {
    unsigned long long pieces; /* messages, or slices of one */
    unsigned long long bytes;
};

static inline void counter_add(struct counter *counter, size_t bytes)
{
    counter->pieces++;
    counter->bytes += bytes;
}

/* Starts as {0}. */
struct recording {
    struct timeline *timeline; /* or NULL */
    bool is_on;
    double start;
    char *path;
    FILE *stream; /* only rank 0 has this, and a batch */
    struct batch *batch;
    struct text_builder rows;
};

/* At the end of MPI_Init. It does nothing unless the variable is set. A file that is there keeps
 * its contents until the job has new ones. `process` is that of lama-vrun, or -1. */
bool recording_start(struct recording *recording, int process, struct error *error);

/* Writes nothing. */
void recording_abandon(struct recording *recording);

/* At the start of MPI_Finalize, for each pair that the rank knows of. One without messages is left
 * out. */
void recording_add_row(struct recording *recording, enum row_kind kind, int source, int destination,
                       struct counter counter);

/* A collective, after that. It fails only on rank 0. */
bool recording_finish(struct recording *recording, struct error *error);

#endif
