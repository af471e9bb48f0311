/* The loops of the predefined operations. */
#ifndef COMM_COLL_KERNELS_H
#define COMM_COLL_KERNELS_H

#include "comm/datatype/number.h"

#include <stddef.h>

/* In the order of their handles. */
enum operation_kind {
    OPERATION_OF_PROGRAM,
    OPERATION_MAX,
    OPERATION_MIN,
    OPERATION_SUM,
    OPERATION_PRODUCT,
    OPERATION_LOGICAL_AND,
    OPERATION_BIT_AND,
    OPERATION_LOGICAL_OR,
    OPERATION_BIT_OR,
    OPERATION_LOGICAL_XOR,
    OPERATION_BIT_XOR,
    OPERATION_MIN_LOCATION,
    OPERATION_MAX_LOCATION,
    OPERATION_REPLACE, /* these two are for one-sided operations, and have no kernel */
    OPERATION_NONE,
    OPERATION_KIND_COUNT
};

/* Over three C arrays. `result` may be one of the other two. */
typedef void kernel(const void *left, const void *right, void *result, size_t count);

/* An element of such an array. Packed, it is its value and then its location, if it has one. */
struct arithmetic {
    size_t extent;
    size_t value_size;
    size_t location_offset;
    size_t location_size;
    kernel *kernels[OPERATION_KIND_COUNT]; /* NULL where MPI does not define one */
};

extern const struct arithmetic arithmetics[NUMBER_COUNT];

static inline size_t arithmetic_packed_size(const struct arithmetic *arithmetic)
{
    return arithmetic->value_size + arithmetic->location_size;
}

#endif
