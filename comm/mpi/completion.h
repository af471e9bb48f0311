/* Starting, completing, cancelling and freeing requests. Each Wait shares its code with its Test.
 */
#ifndef COMM_MPI_COMPLETION_H
#define COMM_MPI_COMPLETION_H

#include "comm/mpi/entry.h"

HOT bool call_check_requests(struct call *call, int count, const MPI_Request *handles)
{
    if (!call_check_count(call, count) || (count > 0 && !call_check_pointer(call, handles)))
        return false;
    for (int i = 0; i < count; i++)
        if (!call_check(call,
                        handles[i] == MPI_REQUEST_NULL || handle_request(call->rank, handles[i]),
                        MPI_ERR_REQUEST, "the handle names none"))
            return false;
    return true;
}

int requests_complete_any(struct call *call, int count, MPI_Request *handles, int *index, int *flag,
                          MPI_Status *status, enum patience patience);
int requests_complete_all(struct call *call, int count, MPI_Request *handles, int *flag,
                          MPI_Status *statuses, enum patience patience);
int requests_complete_some(struct call *call, int count, MPI_Request *handles, int *done_count,
                           int *indices, MPI_Status *statuses, enum patience patience);

/* A test that leaves the request. */
int requests_peek(struct call *call, MPI_Request request, int *flag, MPI_Status *status);

/* Any but a collective, started or not. */
bool call_find_request(struct call *call, const MPI_Request *handle, struct request **request);

void requests_free(struct call *call, struct request *request);
void requests_cancel(struct call *call, struct request *request);
void requests_start(struct call *call, struct request *request);
void requests_start_all(struct call *call, int count, const MPI_Request *handles);

#endif
