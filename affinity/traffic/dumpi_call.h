/* One call in the output of dumpi2ascii:
 *
 *     MPI_Send entering at walltime 2.5, cputime 0.1 seconds in thread 0.
 *     int count=8
 *     MPI_Datatype datatype=14 (MPI_DOUBLE)
 *     MPI_Send returning at walltime 2.6, cputime 0.2 seconds in thread 0. */
#ifndef AFFINITY_TRAFFIC_DUMPI_CALL_H
#define AFFINITY_TRAFFIC_DUMPI_CALL_H

#include "common/error.h"

#include <stddef.h>

#define DUMPI_ENTERING " entering at walltime "

/* Start it with `rest` and `error`. Reading fails softly: it sets the error, and gives zeroes. */
struct dumpi_call {
    char *rest;
    struct error *error;
    bool has_failed;
    unsigned line;
    unsigned next_line;
    const char *name; /* without "MPI_" */
    const char *arguments;
    double time;
};

/* Moves to the next call. False after the last, and after a failure. */
bool dumpi_next_call(struct dumpi_call *call);

void dumpi_fail(struct dumpi_call *call, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

bool dumpi_has(const struct dumpi_call *call, const char *name);
int dumpi_number(struct dumpi_call *call, const char *name);

/* The caller frees the items. */
struct numbers {
    int *items;
    unsigned count;
};
struct numbers dumpi_numbers(struct dumpi_call *call, const char *name);

/* The objects of one kind, by DUMPI's handles. Starts as {0}. */
struct dumpi_table {
    void *items;
    unsigned room;
};

/* An entry of `size` bytes, which starts as zeroes. It moves when another is asked for. */
void *dumpi_entry(struct dumpi_table *table, int handle, size_t size, struct dumpi_call *call);

#endif
