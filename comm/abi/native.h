/* libmpi_abi is a layer over the library, which is called the native side here. The two export the
 * same names, so the layer opens the library privately, and calls it through these pointers. */
#ifndef COMM_ABI_NATIVE_H
#define COMM_ABI_NATIVE_H

#include "comm/include/mpi.h"

struct native {
#define NATIVE_FUNCTION(name) __typeof__(P##name) *(name);
#include "abi_native.inc"
#undef NATIVE_FUNCTION
};

/* It is filled when libmpi_abi is loaded, and never changes. */
extern struct native native __attribute__((visibility("hidden")));

/* Any other function of the library's. Ends the process if there is none. */
void *native_find(const char *name);

/* Prints the message, and ends the job. */
_Noreturn void native_abort(const char *message);

#endif
