/* Where the elements of an array section lie. */
#ifndef COMM_FORTRAN_SHAPE_H
#define COMM_FORTRAN_SHAPE_H

#include "comm/fortran/descriptor.h"
#include "comm/include/mpi.h"

#include <stdbool.h>
#include <stddef.h>

/* Runs of contiguous bytes, which repeat along some dimensions. The first varies fastest. */
struct shape {
    char *first;
    size_t run;
    int rank;
    struct dimension {
        ptrdiff_t count;
        ptrdiff_t stride; /* in bytes */
    } dimensions[MOST_DIMENSIONS];
};

/* False if the array is contiguous or empty. The shape is then of no use. */
bool shape_find_gaps(const struct descriptor *array, struct shape *shape);

size_t shape_count_runs(const struct shape *shape);
char *shape_find_run(const struct shape *shape, size_t index);

/* A committed type for what `count` items of a type would be if the section had no gaps. The caller
 * frees it. It is MPI_DATATYPE_NULL if an item would lie across two runs. */
MPI_Datatype shape_make_type(const struct shape *shape, MPI_Count count, MPI_Datatype item);

#endif
