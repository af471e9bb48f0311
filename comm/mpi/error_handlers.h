/* Error handlers. A communicator or a window keeps its own copy of one, so the program's handles
 * alone decide how long an entry in the table lasts. */
#ifndef COMM_MPI_ERROR_HANDLERS_H
#define COMM_MPI_ERROR_HANDLERS_H

#include "comm/mpi/objects.h"

bool call_check_error_handler(struct call *call, MPI_Errhandler handle);

/* `owner` is the null handle of the kind of object that it is for. */
MPI_Errhandler error_handler_create(struct call *call, int owner, program_function *function);

/* For a call that is given its handler. `holder` has only a null handle, and becomes the call's
 * communicator. MPI_ERRHANDLER_NULL stands for the initial handler, as in MPICH. */
bool call_take_error_handler(struct call *call, MPI_Errhandler handle, struct communicator *holder);

/* Of the call's communicator, window or session. */
void error_handler_set(struct call *call, MPI_Errhandler handle);

MPI_Errhandler error_handler_get(struct call *call);
void error_handler_free(struct call *call, MPI_Errhandler handle);

#endif
