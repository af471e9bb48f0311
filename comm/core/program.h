/* The one place where the library calls into the program. */
#ifndef COMM_CORE_PROGRAM_H
#define COMM_CORE_PROGRAM_H

#include "comm/core/program_function.h"

/* A function's type, as MPI defines it. */
enum signature {
    SIGNATURE_ERROR_HANDLER,
    SIGNATURE_OPERATION,
    SIGNATURE_COPY_ATTRIBUTE,
    SIGNATURE_DELETE_ATTRIBUTE,
    SIGNATURE_QUERY_REQUEST,
    SIGNATURE_FREE_REQUEST,
    SIGNATURE_CANCEL_REQUEST,
    SIGNATURE_COPY_PROXY, /* with these two, MPICH's Fortran binding calls the program's function */
    SIGNATURE_DELETE_PROXY,
    SIGNATURE_FORTRAN_TWO, /* so many arguments, all by reference */
    SIGNATURE_FORTRAN_THREE,
    SIGNATURE_CONVERT_DATA,
    SIGNATURE_CONVERT_LARGE_DATA,
    SIGNATURE_MEASURE_TYPE,
};

/* The arguments of each kind, in their order. */
struct program_arguments {
    int integers[3];
    void *pointers[4];
    program_function *function;
    long counts[2];
};

/* Returns what the function does, or 0 if it returns nothing. */
int program_call(program_function *function, enum signature signature,
                 struct program_arguments arguments);

#endif
