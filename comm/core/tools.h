/* What a program holds of the tool interface, which it may use before it has a rank and afterwards.
 * So this is the process's, except under lama-vrun, where a rank lasts as long as its program. */
#ifndef COMM_CORE_TOOLS_H
#define COMM_CORE_TOOLS_H

#include "comm/core/table.h"

#include <stdatomic.h>

/* Starts as {0}. */
struct tools {
    atomic_int starts; /* calls of MPI_T_init_thread that lack their MPI_T_finalize */
    struct rank *rank; /* whose counters are read; NULL while there is none */
    struct table sessions;
    struct table measurements;
};

#endif
