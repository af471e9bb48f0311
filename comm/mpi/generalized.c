#include "comm/mpi/generalized.h"

#include "comm/mpi/objects.h"

#include "comm/mpi/fortran.h"

/* Fortran's functions take the same by reference, and return their error in one more argument. */
static int call_back(const struct request *request, program_function *function,
                     enum signature signature, MPI_Status *status)
{
    int is_complete = request->stage == STAGE_COMPLETE;
    void *state = request->generalized.state;
    int error = MPI_SUCCESS;

    if (!function)
        return MPI_SUCCESS;
    if (!request->generalized.is_fortran)
        return program_call(
            function, signature,
            (struct program_arguments){.integers = {is_complete}, .pointers = {state, status}});
    if (signature == SIGNATURE_FREE_REQUEST)
        program_call(function, SIGNATURE_FORTRAN_TWO,
                     (struct program_arguments){.pointers = {state, &error}});
    else
        program_call(function, SIGNATURE_FORTRAN_THREE,
                     (struct program_arguments){
                         .pointers = {state, status ? (void *)status : &is_complete, &error}});
    return error;
}

int generalized_query(const struct request *request, MPI_Status *status)
{
    MPI_Status ignored = {0};

    status = status == MPI_STATUS_IGNORE ? &ignored : status;
    status_from_request(status, request);
    return call_back(request, request->generalized.query, SIGNATURE_QUERY_REQUEST, status);
}

int generalized_free(const struct request *request)
{
    return call_back(request, request->generalized.free, SIGNATURE_FREE_REQUEST, NULL);
}

int generalized_abandon(const struct request *request)
{
    return request->stage == STAGE_COMPLETE ? generalized_free(request) : MPI_SUCCESS;
}

int generalized_cancel(const struct request *request)
{
    return call_back(request, request->generalized.cancel, SIGNATURE_CANCEL_REQUEST, NULL);
}

MPI_Request generalized_start(struct call *call, MPI_Grequest_query_function *query_fn,
                              MPI_Grequest_free_function *free_fn,
                              MPI_Grequest_cancel_function *cancel_fn, void *extra_state)
{
    struct request *started = request_create(
        call->rank, REQUEST_GENERALIZED, communicator_for_errors(call->rank), &(struct data){0});

    started->generalized.query = (program_function *)query_fn;
    started->generalized.free = (program_function *)free_fn;
    started->generalized.cancel = (program_function *)cancel_fn;
    started->generalized.state = extra_state;
    started->generalized.is_fortran = false;
    request_begin(started);
    return handle_make(HANDLE_REQUEST, started->index);
}

void MPII_Grequest_set_lang_f77(MPI_Request request)
{
    bool has_locked = call_lock();

    handle_request(call_begin("PMPI_Grequest_start").rank, request)->generalized.is_fortran = true;
    if (has_locked)
        call_unlock();
}

int generalized_complete(struct call *call, MPI_Request request)
{
    struct request *found = table_get(&call->rank->requests, handle_index(HANDLE_REQUEST, request));

    if (!call_check(call,
                    found && found->kind == REQUEST_GENERALIZED && found->stage == STAGE_QUEUED,
                    MPI_ERR_REQUEST, "it is no generalized request that is under way"))
        return call->result;

    int error = found->is_abandoned ? generalized_free(found) : MPI_SUCCESS;
    request_end_protocol(found);
    call_check(call, !error, error, "its function for freeing fails");
    return call->result;
}
