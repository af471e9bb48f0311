#include "comm/mpi/completion.h"

#include "comm/coll/board.h"
#include "comm/core/arrival.h"
#include "comm/mpi/files.h"
#include "comm/mpi/generalized.h"

/* A file's request has noted its cause, with the path. */
static const char *find_cause(const struct call *call, int error)
{
    if (error == MPI_ERR_TRUNCATE)
        return "the receive's buffer is too short";
    return error != MPI_ERR_IN_STATUS && handle_is_file(call->communicator->handle)
               ? NULL
               : "a request has failed";
}

int call_finish(struct call *call, struct request *request, MPI_Status *status)
{
    request_wait(request);

    int error = status_from_request(status, request);
    if (error && request->kind == REQUEST_FILE)
        files_report_failure(request);
    if (error)
        error = call_raise(*call, error, find_cause(call, error));
    request_destroy(request);
    return error;
}

int call_complete(struct call *call, struct schedule *schedule)
{
    struct board *board = call->communicator->board;
    bool is_truncated = board && board->is_truncated;

    if (is_truncated)
        board->is_truncated = false;
    if (!schedule)
        return is_truncated ? call_raise(*call, MPI_ERR_TRUNCATE, "the ranks' counts disagree")
                            : call->result;
    schedule->request->outcome.is_truncated |= is_truncated;
    return call_finish(call, schedule_close(schedule), MPI_STATUS_IGNORE);
}

int call_hand_over(struct call *call, struct schedule *schedule, MPI_Request *handle)
{
    if (schedule)
        *handle = handle_make(HANDLE_REQUEST, schedule_close(schedule)->index);
    return call->result;
}

/* The first request that fails chooses the handler. The program may have freed its communicator. */
static void blame(struct call *call, struct request *request)
{
    if (request->kind == REQUEST_FILE)
        files_report_failure(request);
    if (!call->communicator)
        call->communicator = communicator_hold(request->communicator);
}

static int raise_blamed(struct call call, int error)
{
    error = call_raise(call, error, find_cause(&call, error));
    communicator_release(call.communicator);
    return error;
}

static void empty_status(MPI_Status *status)
{
    status_fill(status, &(struct outcome){.source = MPI_ANY_SOURCE, .tag = MPI_ANY_TAG});
    if (status != MPI_STATUS_IGNORE)
        status->MPI_ERROR = MPI_SUCCESS;
}

/* For a handle that has been checked. NULL for MPI_REQUEST_NULL, and for a persistent request that
 * is not started. */
HOT struct request *find_active(const struct call *call, MPI_Request handle)
{
    struct request *request =
        table_get(&call->rank->requests, handle_index(HANDLE_REQUEST, handle));

    return request && request->stage != STAGE_INACTIVE ? request : NULL;
}

static int end_generalized(const struct request *request, MPI_Status *status)
{
    int error = generalized_query(request, status);
    int freeing = generalized_free(request);

    return error ? error : freeing;
}

/* Hands a complete request over to the program, and returns its error without raising it. Without
 * a handle, the request stays as it is. */
HOT int retire(struct call *call, struct request *request, MPI_Request *handle, MPI_Status *status)
{
    int error = request->kind != REQUEST_GENERALIZED ? status_from_request(status, request)
                : handle                             ? end_generalized(request, status)
                                                     : generalized_query(request, status);

    if (error)
        blame(call, request);
    if (!handle)
        return error;
    if (request->is_persistent) {
        request->stage = STAGE_INACTIVE;
    } else {
        request_destroy(request);
        *handle = MPI_REQUEST_NULL;
    }
    return error;
}

/* Waits until one of the requests is complete, or polls once. Returns the first that is, `count` if
 * there is none yet, and MPI_UNDEFINED if none is active. */
static int find_complete(struct call *call, int count, const MPI_Request *handles,
                         enum patience patience)
{
    for (bool has_polled = false;; has_polled = true) {
        bool any_is_active = false;

        for (int i = 0; i < count; i++) {
            const struct request *request = find_active(call, handles[i]);

            if (request && request->stage == STAGE_COMPLETE) {
                request_blame(request);
                return i;
            }
            any_is_active |= request != NULL;
        }
        if (!any_is_active)
            return MPI_UNDEFINED;
        if (patience == WAIT_NOT_AT_ALL && has_polled)
            return count;
        progress_wait_for(call->rank, patience, AWAITS_BLAME);
    }
}

/* In this and the next two, `retired` is the handles again, or NULL for a mere look. */
HOT int complete_any(struct call *call, int count, const MPI_Request *handles, MPI_Request *retired,
                     int *index, int *flag, MPI_Status *status, enum patience patience)
{
    int found = find_complete(call, count, handles, patience);

    *flag = found != count;
    *index = *flag ? found : MPI_UNDEFINED;
    if (found == MPI_UNDEFINED)
        empty_status(status);
    if (*index == MPI_UNDEFINED)
        return MPI_SUCCESS;

    int error =
        retire(call, find_active(call, handles[found]), retired ? &retired[found] : NULL, status);
    return error ? raise_blamed(*call, error) : MPI_SUCCESS;
}

/* Waits for a request, and retires it into one of several statuses. Their MPI_ERROR is written
 * once some request has failed, and then for all. */
HOT void retire_one_of(struct call *call, MPI_Request handle, MPI_Request *retired,
                       MPI_Status *statuses, int place)
{
    struct request *request = find_active(call, handle);
    MPI_Status *status = statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : &statuses[place];
    int error = MPI_SUCCESS;

    if (request) {
        request_wait(request);
        error = retire(call, request, retired, status);
    } else {
        empty_status(status);
    }
    if (!error && !call->result)
        return;
    for (int i = 0; !call->result && statuses != MPI_STATUSES_IGNORE && i < place; i++)
        statuses[i].MPI_ERROR = MPI_SUCCESS;
    call->result = MPI_ERR_IN_STATUS;
    if (statuses != MPI_STATUSES_IGNORE)
        status->MPI_ERROR = error;
}

HOT int complete_all(struct call *call, int count, const MPI_Request *handles, MPI_Request *retired,
                     int *flag, MPI_Status *statuses, enum patience patience)
{
    /* A test must leave them all alone unless all are complete. A wait hands each over while the
     * next are still on their way. */
    *flag = false;
    for (int i = 0; patience == WAIT_NOT_AT_ALL && i < count; i++)
        if (find_complete(call, 1, &handles[i], patience) == 1)
            return MPI_SUCCESS;
    *flag = true;
    for (int i = 0; i < count; i++)
        retire_one_of(call, handles[i], retired ? &retired[i] : NULL, statuses, i);
    /* The standard does not ask for it, but MPICH's MPI_Waitall does this, and programs look. */
    if (patience != WAIT_NOT_AT_ALL && !call->result && statuses != MPI_STATUSES_IGNORE)
        for (int i = 0; i < count; i++)
            statuses[i].MPI_ERROR = MPI_SUCCESS;
    return call->result ? raise_blamed(*call, call->result) : MPI_SUCCESS;
}

static int complete_some(struct call *call, int count, const MPI_Request *handles,
                         MPI_Request *retired, int *done_count, int *indices, MPI_Status *statuses,
                         enum patience patience)
{
    int first = find_complete(call, count, handles, patience);

    *done_count = first == MPI_UNDEFINED ? MPI_UNDEFINED : 0;
    for (int i = first; first != MPI_UNDEFINED && i < count; i++) {
        const struct request *request = find_active(call, handles[i]);

        if (request && request->stage == STAGE_COMPLETE) {
            indices[*done_count] = i;
            retire_one_of(call, handles[i], retired ? &retired[i] : NULL, statuses,
                          (*done_count)++);
        }
    }
    return call->result ? raise_blamed(*call, call->result) : MPI_SUCCESS;
}

int requests_wait(struct call *call, MPI_Request *handle, MPI_Status *status)
{
    struct request *request = find_active(call, *handle);

    if (!request) {
        empty_status(status);
        return MPI_SUCCESS;
    }
    arrival_wait(request);

    int error = retire(call, request, handle, status);
    return error ? raise_blamed(*call, error) : MPI_SUCCESS;
}

int requests_complete_any(struct call *call, int count, MPI_Request *handles, int *index, int *flag,
                          MPI_Status *status, enum patience patience)
{
    return complete_any(call, count, handles, handles, index, flag, status, patience);
}

int requests_complete_all(struct call *call, int count, MPI_Request *handles, int *flag,
                          MPI_Status *statuses, enum patience patience)
{
    return complete_all(call, count, handles, handles, flag, statuses, patience);
}

int requests_complete_some(struct call *call, int count, MPI_Request *handles, int *done_count,
                           int *indices, MPI_Status *statuses, enum patience patience)
{
    return complete_some(call, count, handles, handles, done_count, indices, statuses, patience);
}

int requests_peek_any(struct call *call, int count, const MPI_Request *handles, int *index,
                      int *flag, MPI_Status *status)
{
    return complete_any(call, count, handles, NULL, index, flag, status, WAIT_NOT_AT_ALL);
}

int requests_peek_all(struct call *call, int count, const MPI_Request *handles, int *flag,
                      MPI_Status *statuses)
{
    return complete_all(call, count, handles, NULL, flag, statuses, WAIT_NOT_AT_ALL);
}

int requests_peek_some(struct call *call, int count, const MPI_Request *handles, int *done_count,
                       int *indices, MPI_Status *statuses)
{
    return complete_some(call, count, handles, NULL, done_count, indices, statuses,
                         WAIT_NOT_AT_ALL);
}
