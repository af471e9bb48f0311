/* What the entry points share: each loads the rank, checks its arguments, and calls inward. */
#ifndef COMM_MPI_ENTRY_H
#define COMM_MPI_ENTRY_H

#include "comm/mpi/handle.h"

/* Follows the definition of PMPI_name, and gives it its public name, which a tool may replace. */
#define PUBLIC_NAME(name) extern __typeof__(P##name)(name) __attribute__((weak, alias("P" #name)))

/* One call of an MPI function. A check that fails raises the error, leaves what the function must
 * return in `result`, and is false. */
struct call {
    struct rank *rank;
    struct communicator *communicator; /* whose handler gets errors; NULL for the world's */
    const char *function;
    int result;
};

_Noreturn void call_refuse_stage(const char *function);

static inline struct call call_begin(const char *function)
{
    struct rank *rank = this_process.current_rank;

    if (!rank)
        call_refuse_stage(function);
    return (struct call){rank, NULL, function, MPI_SUCCESS};
}

#define CALL_BEGIN() call_begin(__func__)

/* Calls the error handler, which may end the job, and returns the code. */
int call_raise(struct call call, int code, const char *cause) __attribute__((cold));

static inline bool call_check(struct call *call, bool condition, int code, const char *cause)
{
    if (!condition)
        call->result = call_raise(*call, code, cause);
    return condition;
}

static inline bool call_check_pointer(struct call *call, const void *pointer)
{
    return call_check(call, pointer != NULL, MPI_ERR_ARG, "a pointer is null");
}

static inline bool call_check_count(struct call *call, int count)
{
    return call_check(call, count >= 0, MPI_ERR_COUNT, "a count is negative");
}

static inline bool call_find_communicator(struct call *call, MPI_Comm handle)
{
    call->communicator = handle_communicator(call->rank, handle);
    return call_check(call, call->communicator != NULL, MPI_ERR_COMM, "the handle names none");
}

static inline bool call_find_type(struct call *call, MPI_Datatype handle, struct datatype **type)
{
    *type = handle_type(call->rank, handle);
    return call_check(call, *type != NULL, MPI_ERR_TYPE, "the handle names none");
}

static inline bool call_find_data(struct call *call, const void *buffer, int count,
                                  MPI_Datatype handle, struct data *data)
{
    struct datatype *type;
    ptrdiff_t size;

    if (!call_check_count(call, count) || !call_find_type(call, handle, &type) ||
        !call_check(call, type->is_committed, MPI_ERR_TYPE, "it is not committed") ||
        !call_check(call, !__builtin_mul_overflow(type->size, count, &size), MPI_ERR_COUNT,
                    "the data would not fit the address space") ||
        /* With MPI_BOTTOM, the type must hold the addresses. */
        !call_check(call, buffer || size == 0 || type->true_lower_bound > 0, MPI_ERR_BUFFER,
                    "it is null"))
        return false;
    *data = data_describe(buffer, (size_t)count, type);
    return true;
}

/* Checks a send's or a receive's arguments in the call's communicator, and returns its request, not
 * started yet; or NULL. */
static inline struct request *call_make_request(struct call *call, enum request_kind kind,
                                                const struct data *data, int member, int tag)
{
    struct communicator *communicator = call->communicator;
    bool receives = kind == REQUEST_RECEIVE;
    bool is_member = member >= 0 && member < communicator->size;

    if (!call_check(call,
                    is_member || member == MPI_PROC_NULL || (receives && member == MPI_ANY_SOURCE),
                    MPI_ERR_RANK, "it is not in the communicator") ||
        !call_check(call, tag >= 0 || (receives && tag == MPI_ANY_TAG), MPI_ERR_TAG,
                    "it is negative"))
        return NULL;

    struct request *request = request_create(call->rank, kind, communicator, data);
    request->key =
        (struct match_key){communicator->context, receives ? member : communicator->rank, tag};
    request->has_no_peer = member == MPI_PROC_NULL;
    request->peer =
        is_member && !receives ? communicator_peer(call->rank, communicator, member) : NULL;
    return request;
}

static inline bool call_start(struct call *call, struct request *request)
{
    if (request->kind == REQUEST_RECEIVE)
        receive_start(request);
    else if (request->kind != REQUEST_BUFFERED_SEND)
        send_start(request);
    else
        return call_check(call, buffered_send_start(request), MPI_ERR_BUFFER,
                          "the attached buffer has no room for the message");
    return true;
}

/* Waits for a request, fills the status, destroys the request, and raises any error of its. */
int call_finish(struct call *call, struct request *request, MPI_Status *status);

/* The status may be MPI_STATUS_IGNORE. Its MPI_ERROR stays as it is. */
void status_fill(MPI_Status *status, const struct outcome *outcome);

/* The same from a complete request. Returns that request's error. */
int status_from_request(MPI_Status *status, const struct request *request);

/* For MPI_Init and MPI_Finalize. */
void types_create_predefined(struct rank *rank);
void types_clear(struct rank *rank);
void errors_clear(struct rank *rank);

/* Gives the program a handle to a derived type, and with it the caller's reference. */
bool type_give_handle(struct call *call, struct datatype *type, MPI_Datatype *handle);

#endif
