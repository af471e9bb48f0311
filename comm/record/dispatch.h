/* liblama-pmpi.so, which --lama-record preloads into every process of a task. It links no MPI, and
 * knows none of MPI's types. At a program's first call it finds out which library that has, and
 * loads the recorder for it. Its functions are generated, and only jump on. */
#ifndef COMM_RECORD_DISPATCH_H
#define COMM_RECORD_DISPATCH_H

#include <stdint.h>

/* Every argument of a recorded function is an integer or a pointer, and takes one register or one
 * word of the stack on all of Linux's 64-bit machines. */
typedef uintptr_t word;

/* The recorder's function of that name, or else the library's. Ends the process without either. */
void *dispatch_find(const char *name);

#define DISPATCH(name, parameters, arguments)                                                      \
    int name parameters;                                                                           \
    int name parameters                                                                            \
    {                                                                                              \
        static __typeof__(name) *_Atomic target;                                                   \
                                                                                                   \
        if (!target)                                                                               \
            target = dispatch_find(#name);                                                         \
        return target arguments;                                                                   \
    }

#endif
