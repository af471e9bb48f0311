#include "comm/mpi/requests.h"

#include "comm/core/compound.h"
#include "comm/core/partitioned.h"
#include "comm/mpi/generalized.h"

bool call_find_request(struct call *call, const MPI_Request *handle, struct request **request)
{
    if (!call_check_pointer(call, handle))
        return false;
    *request = handle_request(call->rank, *handle);
    call->communicator = *request ? (*request)->communicator : NULL;
    return call_check(call, *request != NULL, MPI_ERR_REQUEST, "the handle names none");
}

void requests_free(struct call *call, struct request *request, MPI_Request *handle)
{
    if (request->kind == REQUEST_GENERALIZED) {
        int error = generalized_abandon(request);

        call_check(call, !error, error, "its function for freeing fails");
    } else if (request->kind == REQUEST_COLLECTIVE && request->is_persistent) {
        schedule_destroy(request->whole.schedule);
    } else if (request->kind == REQUEST_COLLECTIVE) {
        /* Programs for MPICH free one that MPI_Request_get_status has shown to be complete. */
        if (!call_check(call, request->stage == STAGE_COMPLETE, MPI_ERR_REQUEST,
                        "a non-blocking collective cannot be freed while it is under way"))
            return;
    } else if (request->kind == REQUEST_PARTITIONED) {
        if (!call_check(call, request->stage != STAGE_QUEUED, MPI_ERR_REQUEST,
                        "a partitioned operation cannot be freed while it is under way"))
            return;
        partitioned_destroy(request);
    }
    request_abandon(request);
    *handle = MPI_REQUEST_NULL;
}

void requests_cancel(struct call *call, struct request *request)
{
    if (!call_check(call,
                    request->kind != REQUEST_COLLECTIVE && request->kind != REQUEST_PARTITIONED,
                    MPI_ERR_REQUEST, "a collective or a partitioned operation cannot be cancelled"))
        return;
    if (request->kind == REQUEST_GENERALIZED) {
        int error = generalized_cancel(request);

        call_check(call, !error, error, "its function for cancelling fails");
    } else if (request->kind == REQUEST_RECEIVE) {
        receive_cancel(request);
    } else if (request->kind == REQUEST_COMPOUND) {
        compound_cancel(request);
    } else if (request->kind != REQUEST_ONE_SIDED && request->kind != REQUEST_FILE) {
        send_cancel(request);
    }
}

void requests_start(struct call *call, struct request *request)
{
    if (!call_check(call, request->is_persistent && request->stage == STAGE_INACTIVE,
                    MPI_ERR_REQUEST, "it is active, or is not persistent"))
        return;
    if (request->kind == REQUEST_COLLECTIVE)
        schedule_start(request->whole.schedule);
    else if (request->kind == REQUEST_PARTITIONED)
        partitioned_start(request);
    else
        call_start(call, request, SENDER_MAY_CANCEL);
}

void requests_start_all(struct call *call, int count, const MPI_Request *handles)
{
    struct request *request;

    call_check_count(call, count);
    for (int i = 0; i < count && !call->result; i++)
        if (call_find_request(call, handles ? &handles[i] : NULL, &request))
            requests_start(call, request);
}
