/* Applies a reduction's operation, predefined or the program's, to data of any layout. */
#ifndef COMM_COLL_OPERATION_H
#define COMM_COLL_OPERATION_H

#include "comm/coll/kernels.h"
#include "comm/core/data.h"
#include "comm/core/program.h"

struct operation {
    enum operation_kind kind;
    bool commutes;
    bool is_large; /* the function counts in an MPI_Count */
    program_function *function;
};

/* Whether a predefined operation can reduce the type. An empty type is any number. */
static inline bool operation_is_defined(enum operation_kind kind, const struct datatype *type)
{
    return type->size == 0 ? kind != OPERATION_OF_PROGRAM && kind < OPERATION_REPLACE
                           : arithmetics[type->number].kernels[kind] != NULL;
}

/* result = left o right, all of one type and size. The result may be either operand; if it is the
 * left, the right is spoilt. */
void operation_apply(const struct operation *operation, const struct data *left,
                     const struct data *right, const struct data *result);

/* The same for a predefined operation and packed numbers, which need not be aligned. */
void operation_apply_packed(enum operation_kind kind, enum number number, const void *left,
                            const void *right, void *result, size_t size);

#endif
