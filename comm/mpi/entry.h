/* What the entry points share. Each is generated from comm/table: it loads the rank, checks its
 * arguments, and calls inward. */
#ifndef COMM_MPI_ENTRY_H
#define COMM_MPI_ENTRY_H

#include "comm/coll/schedule.h"
#include "comm/core/buffered.h"
#include "comm/mpi/handle.h"
#include "comm/mpi/numbers.h"

#include <limits.h>

/* One call of an MPI function. A check that fails raises the error, leaves what the function must
 * return in `result`, and is false. */
struct call {
    struct rank *rank;
    struct communicator *communicator; /* whose handler gets errors; NULL for the default */
    const char *function;
    int result;
    bool is_large;      /* the function is a large-count form */
    bool is_blocking;   /* it waits for its collective */
    bool is_persistent; /* it prepares a collective, and does not start it */
};

/* How far the program is with MPI_Init and MPI_Finalize. */
enum process_stage *call_world_stage(void);

_Noreturn void call_refuse_stage(const char *function);

static inline struct call call_begin(const char *function)
{
    struct rank *rank = this_process.current_rank;

    if (!rank)
        call_refuse_stage(function);
    return (struct call){.rank = rank, .function = function};
}

/* An entry point for which this is true calls itself again, between the next two. */
static inline bool call_lacks_lock(bool is_anytime)
{
    const struct threads *threads = &this_process.threads;

    return (is_anytime || __builtin_expect(threads_are_many(threads), false)) &&
           !threads_is_holder(threads);
}

/* False if the thread has the lock already. */
static inline bool call_lock(void)
{
    return threads_enter(&this_process.threads);
}

static inline void call_unlock(void)
{
    threads_leave(&this_process.threads);
}

/* While MPI is not active it has no rank, and its errors are only returned. */
static inline struct call call_begin_anytime(const char *function)
{
    return (struct call){.rank = this_process.current_rank, .function = function};
}

/* idle.c. The rank, which is made now if there is none. */
struct rank *idle_provide_rank(struct process *process);

static inline struct call call_begin_with_rank(const char *function)
{
    return (struct call){.rank = idle_provide_rank(&this_process), .function = function};
}

/* Calls the error handler, which may end the job, and returns the code. Without a cause, the latest
 * one stands. */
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

static inline bool call_check_count(struct call *call, MPI_Count count)
{
    return call_check(call, count >= 0, MPI_ERR_COUNT, "a count is negative");
}

HOT bool call_find_communicator(struct call *call, MPI_Comm handle)
{
    call->communicator = handle_communicator(call->rank, handle);
    return call_check(call, call->communicator != NULL, MPI_ERR_COMM, "the handle names none");
}

static inline bool call_find_intracommunicator(struct call *call, MPI_Comm handle)
{
    return call_find_communicator(call, handle) &&
           call_check(call, !communicator_is_inter(call->communicator), MPI_ERR_COMM,
                      "it is an intercommunicator");
}

static inline bool call_find_intercommunicator(struct call *call, MPI_Comm handle)
{
    return call_find_communicator(call, handle) &&
           call_check(call, communicator_is_inter(call->communicator), MPI_ERR_COMM,
                      "it is no intercommunicator");
}

static inline bool call_find_group(struct call *call, MPI_Group handle, struct group **group)
{
    *group = handle_group(call->rank, handle);
    return call_check(call, *group != NULL, MPI_ERR_GROUP, "the handle names none");
}

static inline bool call_check_member(struct call *call, const struct group *group, int member)
{
    return call_check(call, member >= 0 && member < group->size, MPI_ERR_RANK,
                      "it is not in the group");
}

/* An array may be null if it is empty. */
static inline bool call_check_array(struct call *call, const void *array, int length)
{
    return call_check(call, length >= 0, MPI_ERR_ARG, "a length is negative") &&
           (length == 0 || call_check_pointer(call, array));
}

static inline bool call_check_info(struct call *call, MPI_Info handle)
{
    return call_check(call, handle == MPI_INFO_NULL || handle_info(call->rank, handle),
                      MPI_ERR_INFO, "the handle names none");
}

static inline int count_narrow(MPI_Count count)
{
    return count <= INT_MAX ? (int)count : MPI_UNDEFINED;
}

/* Ends the job without memory, like call_add_handle(): a collective cannot be left halfway. */
static inline int *call_allocate_integers(const struct call *call, int count)
{
    return process_allocate(call->rank->process, (size_t)count * sizeof(int));
}

static inline int call_add_handle(const struct call *call, struct table *table, uint32_t kind,
                                  void *object)
{
    uint32_t index;

    if (!table_add(table, object, &index))
        process_abort(call->rank->process, 1, "%s: there is no room for another handle",
                      call->function + 1);
    return handle_make(kind, index);
}

HOT bool call_find_type(struct call *call, MPI_Datatype handle, struct datatype **type)
{
    *type = handle_type(call->rank, handle);
    call_check(call, *type != NULL, MPI_ERR_TYPE, "the handle names none");
    return *type != NULL;
}

/* The type of `count` elements that are to travel, and their packed size. As in MPICH, the type may
 * be null if there are none. */
HOT bool call_find_elements(struct call *call, MPI_Count count, MPI_Datatype handle,
                            struct datatype **type, size_t *size)
{
    *type = handle_type(call->rank, handle);
    if (!*type && count == 0 && handle == MPI_DATATYPE_NULL)
        *type = handle_type(call->rank, MPI_BYTE);
    return call_check_count(call, count) && (*type || call_find_type(call, handle, type)) &&
           call_check(call, (*type)->is_committed, MPI_ERR_TYPE, "it is not committed") &&
           call_check(call,
                      !__builtin_mul_overflow((*type)->size, count, size) && *size <= PTRDIFF_MAX,
                      MPI_ERR_COUNT, "the data would not fit the address space");
}

HOT bool call_find_data(struct call *call, const void *buffer, MPI_Count count, MPI_Datatype handle,
                        struct data *data)
{
    struct datatype *type = handle_basic_type(call->rank, handle);
    size_t size;

    /* Most data is a plain array, about which little can be wrong. */
    if (__builtin_expect(type && count >= 0 && count <= INT_MAX && buffer && buffer != MPI_IN_PLACE,
                         true)) {
        *data = (struct data){(void *)buffer, type, (size_t)count * type->size, (char *)buffer};
        return true;
    }
    if (!call_find_elements(call, count, handle, &type, &size) ||
        /* With MPI_BOTTOM, the type must hold the addresses. */
        !call_check(call, buffer || size == 0 || type->true_lower_bound > 0, MPI_ERR_BUFFER,
                    "it is null") ||
        !call_check(call, buffer != MPI_IN_PLACE || size == 0, MPI_ERR_BUFFER,
                    "it cannot be MPI_IN_PLACE here"))
        return false;
    *data = data_describe(buffer, (size_t)count, type);
    return true;
}

/* To or from whom a message goes. */
struct address {
    struct match_key key;
    struct peer *peer; /* of a send */
    bool is_nobody;
};

HOT bool call_find_address(struct call *call, enum request_kind kind, int member, int tag,
                           struct address *address)
{
    const struct communicator *communicator = call->communicator;
    bool receives = kind == REQUEST_RECEIVE;
    bool is_member = member >= 0 && member < communicator->partners->size;

    if (!call_check(call,
                    is_member || member == MPI_PROC_NULL || (receives && member == MPI_ANY_SOURCE),
                    MPI_ERR_RANK, "it is not in the communicator") ||
        !call_check(call, tag >= 0 || (receives && tag == MPI_ANY_TAG), MPI_ERR_TAG,
                    "it is negative"))
        return false;
    *address = (struct address){
        .key = {communicator->context, receives ? member : communicator->group->own, tag},
        .peer =
            is_member && !receives ? group_peer(call->rank, communicator->partners, member) : NULL,
        .is_nobody = member == MPI_PROC_NULL,
    };
    return true;
}

/* It is not started yet. */
HOT struct request *call_make_request(struct call *call, enum request_kind kind,
                                      const struct data *data, const struct address *address)
{
    struct request *request = request_create(call->rank, kind, call->communicator, data);

    request->key = address->key;
    request->peer = address->peer;
    request->has_no_peer = address->is_nobody;
    return request;
}

HOT bool call_start(struct call *call, struct request *request, enum sender sender)
{
    if (request->kind == REQUEST_RECEIVE)
        receive_start(request);
    else if (request->kind != REQUEST_BUFFERED_SEND)
        send_start_from(request, NULL, sender);
    else
        return call_check(call, buffered_send_start(request), MPI_ERR_BUFFER,
                          "the attached buffer has no room for the message");
    return true;
}

/* Waits for a request, fills the status, destroys the request, and raises any error of its. */
int call_finish(struct call *call, struct request *request, MPI_Status *status);

/* The status may be MPI_STATUS_IGNORE. Its MPI_ERROR stays as it is. */
static inline void status_fill(MPI_Status *status, const struct outcome *outcome)
{
    if (status == MPI_STATUS_IGNORE)
        return;
    status->count_lo = (int)(uint32_t)outcome->size;
    status->count_hi_and_cancelled = (int)(outcome->size >> 32 << 1 | outcome->is_cancelled);
    status->MPI_SOURCE = outcome->source;
    status->MPI_TAG = outcome->tag;
}

/* The same from a complete request. Returns that request's error. */
static inline int status_from_request(MPI_Status *status, const struct request *request)
{
    status_fill(status, &request->outcome);
    if (request->has_no_peer && status != MPI_STATUS_IGNORE)
        status->MPI_SOURCE = MPI_PROC_NULL;
    return request->outcome.is_truncated ? MPI_ERR_TRUNCATE : request->outcome.error;
}

/* The two ends of a collective: wait for it, or give the program its request. The schedule is NULL
 * if a check has failed, or if it is over already. */
int call_complete(struct call *call, struct schedule *schedule);
int call_hand_over(struct call *call, struct schedule *schedule, MPI_Request *handle);

#endif
