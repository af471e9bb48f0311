/* How the preloaded recorders stand between a program and its MPI library.
 *
 * Fortran bindings call the PMPI_ names, so a wrapper takes both names, and finds the library's own
 * function behind it. The library may then call a wrapper from within another, which counts
 * nothing. */
#ifndef COMM_RECORD_WRAPPER_H
#define COMM_RECORD_WRAPPER_H

#include "comm/record/tally.h"

extern bool wrapper_is_recording;
extern _Thread_local bool wrapper_is_inside __attribute__((tls_model("initial-exec")));

/* The next definition of that name. Ends the process if there is none. */
void *wrapper_find(const char *name);

#define WRAPPER_EXPORT(name) extern __typeof__(P##name)(name) __attribute__((alias("P" #name)))

/* Defines a function that calls the library's, and then runs `counting` if that has succeeded. */
#define WRAP(name, parameters, arguments, counting)                                                \
    int P##name parameters                                                                         \
    {                                                                                              \
        static __typeof__(P##name) *_Atomic library;                                               \
                                                                                                   \
        if (!library)                                                                              \
            library = wrapper_find("P" #name);                                                     \
        if (!wrapper_is_recording || wrapper_is_inside)                                            \
            return library arguments;                                                              \
        wrapper_is_inside = true;                                                                  \
                                                                                                   \
        int result = library arguments;                                                            \
        if (result == MPI_SUCCESS)                                                                 \
            (counting);                                                                            \
        wrapper_is_inside = false;                                                                 \
        return result;                                                                             \
    }                                                                                              \
    WRAPPER_EXPORT(name)

#endif
