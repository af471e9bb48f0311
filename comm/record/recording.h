/* The traffic file of a job (docs/traffic.md, "The file"). This is written against MPI alone, so it
 * serves our own library and, through PMPI, the others. */
#ifndef COMM_RECORD_RECORDING_H
#define COMM_RECORD_RECORDING_H

#include "common/error.h"

#include <stdint.h>
#include <stdio.h>

#define RECORDING_VARIABLE "LAMA_RECORD"

enum {
    RECORDED_TO_ALL = -1 /* the destination of a collective whose messages cannot be seen */
};

/* What one rank has sent to another. */
struct recorded_row {
    int32_t destination;
    int32_t is_collective;
    uint64_t bytes;
    uint64_t messages;
};

/* Starts as {0}. */
struct recording {
    bool is_on;
    double start;
    char *path;
    FILE *stream; /* only rank 0 has this, and a batch */
    struct batch *batch;
};

/* At the end of MPI_Init. It does nothing unless the variable is set. A file that is there keeps
 * its contents until the job has new ones. */
bool recording_start(struct recording *recording, struct error *error);

/* Writes nothing. */
void recording_abandon(struct recording *recording);

/* A collective, at the start of MPI_Finalize. It fails only on rank 0. */
bool recording_finish(struct recording *recording, const struct recorded_row *rows, int row_count,
                      struct error *error);

#endif
