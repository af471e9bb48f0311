/* Generalized requests, which the program completes itself. */
#ifndef COMM_MPI_GENERALIZED_H
#define COMM_MPI_GENERALIZED_H

#include "comm/mpi/entry.h"

/* This and the next three return the program's error. Abandoning frees only a complete request's
 * state. */
int generalized_query(const struct request *request, MPI_Status *status);
int generalized_free(const struct request *request);
int generalized_abandon(const struct request *request);
int generalized_cancel(const struct request *request);

MPI_Request generalized_start(struct call *call, MPI_Grequest_query_function *query_fn,
                              MPI_Grequest_free_function *free_fn,
                              MPI_Grequest_cancel_function *cancel_fn, void *extra_state);

/* The program may have freed the request already. */
int generalized_complete(struct call *call, MPI_Request request);

#endif
