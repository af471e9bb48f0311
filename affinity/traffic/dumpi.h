/* Traces of SST DUMPI, as dumpi2ascii prints them. Each is of one rank, and names its peers within
 * communicators, whose members only all the traces together can tell. */
#ifndef AFFINITY_TRAFFIC_DUMPI_H
#define AFFINITY_TRAFFIC_DUMPI_H

#include "affinity/traffic/records.h"

/* Starts as {0}. */
struct dumpi_job {
    struct dumpi_trace *traces;
    unsigned count;
};

bool dumpi_is_trace(const char *text);

/* Cuts up the text, which may have several traces in a row. A trace that does not tell its rank
 * has the last number in the file's name. Errors name the line. */
bool dumpi_read(struct dumpi_job *job, char *text, const char *path, struct error *error);

/* After the last trace; for empty records. */
bool dumpi_finish(const struct dumpi_job *job, struct records *records, struct error *error);

void dumpi_clear(struct dumpi_job *job);

#endif
