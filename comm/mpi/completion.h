/* Completing requests. Each Wait for several shares its code with its Test. */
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

int requests_wait(struct call *call, MPI_Request *handle, MPI_Status *status);
int requests_complete_any(struct call *call, int count, MPI_Request *handles, int *index, int *flag,
                          MPI_Status *status, enum patience patience);
int requests_complete_all(struct call *call, int count, MPI_Request *handles, int *flag,
                          MPI_Status *statuses, enum patience patience);
int requests_complete_some(struct call *call, int count, MPI_Request *handles, int *done_count,
                           int *indices, MPI_Status *statuses, enum patience patience);

/* Tests that leave the requests. */
int requests_peek_any(struct call *call, int count, const MPI_Request *handles, int *index,
                      int *flag, MPI_Status *status);
int requests_peek_all(struct call *call, int count, const MPI_Request *handles, int *flag,
                      MPI_Status *statuses);
int requests_peek_some(struct call *call, int count, const MPI_Request *handles, int *done_count,
                       int *indices, MPI_Status *statuses);

#endif
