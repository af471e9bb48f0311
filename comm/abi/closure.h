/* The library calls an operation or an error handler with nothing that would tell a translating
 * function whom to pass the call on to. So each of the program's functions gets one of ours. */
#ifndef COMM_ABI_CLOSURE_H
#define COMM_ABI_CLOSURE_H

#include "comm/core/program_function.h"

#include <stdint.h>

/* No callback of MPI's has over six arguments, and each is a pointer or an integer. The calling
 * conventions of 64-bit Linux pass those in the same registers, so one type stands for all. */
union argument {
    void *pointer;
    int integer;
    int64_t wide_integer;
};

/* Calls the program's function with the library's arguments translated. */
typedef int adapter(program_function *function, const union argument *arguments);

/* A function that calls the adapter; the same for the same two, and NULL for NULL. It lasts as long
 * as the process. Ends the job if none is left. */
program_function *closure_find(adapter *adapt, program_function *function);

#endif
