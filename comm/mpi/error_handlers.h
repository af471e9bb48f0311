/* Error handlers. A communicator or a window keeps its own copy of one, so the program's handles
 * alone decide how long an entry in the table lasts. */
#ifndef COMM_MPI_ERROR_HANDLERS_H
#define COMM_MPI_ERROR_HANDLERS_H

#include "comm/mpi/objects.h"

bool call_check_error_handler(struct call *call, MPI_Errhandler handle);
MPI_Errhandler error_handler_create(struct call *call, program_function *function);

/* Of the call's communicator or window. */
void error_handler_set(struct call *call, MPI_Errhandler handle);

MPI_Errhandler error_handler_get(struct call *call);
void error_handler_free(struct call *call, MPI_Errhandler handle);

#endif
