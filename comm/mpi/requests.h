/* Starting, cancelling and freeing requests, each by its kind. */
#ifndef COMM_MPI_REQUESTS_H
#define COMM_MPI_REQUESTS_H

#include "comm/mpi/entry.h"

/* Any but a non-blocking collective, started or not. */
bool call_find_request(struct call *call, const MPI_Request *handle, struct request **request);

void requests_free(struct call *call, struct request *request, MPI_Request *handle);
void requests_cancel(struct call *call, struct request *request);
void requests_start(struct call *call, struct request *request);
void requests_start_all(struct call *call, int count, const MPI_Request *handles);

#endif
