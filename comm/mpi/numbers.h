/* An array of counts or displacements from the program. Its numbers are of int, or as wide as
 * MPI_Count, by the function and its form. */
#ifndef COMM_MPI_NUMBERS_H
#define COMM_MPI_NUMBERS_H

#include "comm/include/mpi.h"

#include <stdbool.h>
#include <stddef.h>

_Static_assert(sizeof(MPI_Aint) == sizeof(MPI_Count), "there are only two widths");

struct numbers {
    const void *values;
    bool is_wide;
};

#define NUMBERS(array) ((struct numbers){(array), sizeof *(array) > sizeof(int)})

static inline MPI_Count numbers_at(struct numbers numbers, MPI_Count index)
{
    return numbers.is_wide ? ((const MPI_Count *)numbers.values)[index]
                           : ((const int *)numbers.values)[index];
}

#endif
