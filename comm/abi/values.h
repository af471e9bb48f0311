/* Single values, between the standard ABI and the library. A handle that is not predefined is the
 * same number on both sides, so no object needs a second table. */
#ifndef COMM_ABI_VALUES_H
#define COMM_ABI_VALUES_H

#include "comm/include/mpi.h"
#include "comm/mpi/markers.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "abi_conversions.h"

/* The program sees a pointer. */
typedef intptr_t abi_handle;

/* One of the functions that are generated for each set of constants. */
typedef intptr_t conversion(intptr_t value);

/* What an output holds when the library gets it. No handle, rank, tag or error code has this value,
 * so the program's variable stays as it is unless the library has written one. */
#define UNWRITTEN INT_MIN

struct abi_status {
    int source;
    int tag;
    int error;
    int count_lo;
    int count_hi_and_cancelled;
    int unused[3];
};

#define UNWRITTEN_STATUS ((MPI_Status){0, UNWRITTEN, UNWRITTEN, UNWRITTEN, UNWRITTEN})

enum {
    ABI_IN_PLACE = 1,
    ABI_BUFFER_AUTOMATIC = 2,
    ABI_UNWEIGHTED = 10,
    ABI_WEIGHTS_EMPTY = 11,
    ABI_DISPLACEMENT_CURRENT = -1
};

static inline int result_to_abi(int result)
{
    return result == MPI_SUCCESS ? ABI_MPI_SUCCESS : (int)error_to_abi(result);
}

static inline void *buffer_to_native(const void *buffer)
{
    if ((intptr_t)buffer == ABI_IN_PLACE)
        return MPI_IN_PLACE;
    return (intptr_t)buffer == ABI_BUFFER_AUTOMATIC ? MPI_BUFFER_AUTOMATIC : (void *)buffer;
}

static inline int *weights_to_native(const int *weights)
{
    if ((intptr_t)weights == ABI_UNWEIGHTED)
        return MARKER_UNWEIGHTED;
    return (intptr_t)weights == ABI_WEIGHTS_EMPTY ? MARKER_WEIGHTS_EMPTY : (int *)weights;
}

/* For modes, which are added up. */
static inline int bits_convert(int bits, conversion *convert)
{
    unsigned converted = 0;

    for (unsigned left = (unsigned)bits; left != 0; left &= left - 1)
        converted |= (unsigned)convert(left & -left);
    return (int)converted;
}

static inline MPI_Status status_to_native(const struct abi_status *status)
{
    return (MPI_Status){status->count_lo, status->count_hi_and_cancelled,
                        (int)rank_to_native(status->source), (int)tag_to_native(status->tag),
                        (int)error_to_native(status->error)};
}

/* Only what the library has written. */
static inline void status_to_abi(const MPI_Status *from, struct abi_status *to)
{
    if (from->count_hi_and_cancelled != UNWRITTEN) {
        to->count_lo = from->count_lo;
        to->count_hi_and_cancelled = from->count_hi_and_cancelled;
    }
    if (from->MPI_SOURCE != UNWRITTEN)
        to->source = (int)rank_to_abi(from->MPI_SOURCE);
    if (from->MPI_TAG != UNWRITTEN)
        to->tag = (int)tag_to_abi(from->MPI_TAG);
    if (from->MPI_ERROR != UNWRITTEN)
        to->error = result_to_abi(from->MPI_ERROR);
}

#endif
