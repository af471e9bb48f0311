/* The library cannot reach a GPU's memory. To the CPU that is a mapping without any access, so a
 * crash on such an address within MPI gets a message. */
#ifndef COMM_MPI_GPU_H
#define COMM_MPI_GPU_H

#include "comm/mpi/entry.h"

/* For MPI_Init and MPI_Finalize. They leave a handler of the program's alone. */
void gpu_watch_faults(struct process *process);
void gpu_stop_watching(struct process *process);

/* For the calls that would put an operation on a GPU's stream. */
static inline int call_refuse_stream(const struct call *call)
{
    return call_raise(*call, MPI_ERR_UNSUPPORTED_OPERATION,
                      "no communicator of this library has a GPU's stream");
}

#endif
