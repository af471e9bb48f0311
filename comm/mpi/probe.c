/* Probes, and receiving what a matched probe has taken. */
#include "comm/core/progress.h"
#include "comm/mpi/entry.h"

/* `flag` is NULL for a probe that waits, and `handle` for one that leaves the message. */
static int probe(struct call *call, int source, int tag, MPI_Comm comm, int *flag,
                 MPI_Message *handle, MPI_Status *status)
{
    struct address address;

    if (!call_find_communicator(call, comm) || !call_check_pointer(call, status) ||
        !call_find_address(call, REQUEST_RECEIVE, source, tag, &address))
        return call->result;

    struct outcome outcome = {.source = MPI_PROC_NULL, .tag = MPI_ANY_TAG};
    struct message *message = NULL;
    for (bool has_polled = false; source != MPI_PROC_NULL; has_polled = true) {
        message = receive_probe(call->rank, &address.key, handle != NULL);
        if (message || (flag && has_polled))
            break;
        progress_wait(call->rank, flag ? WAIT_NOT_AT_ALL : WAIT_FOR_LINKS);
    }

    bool is_found = message || source == MPI_PROC_NULL;
    if (flag)
        *flag = is_found;
    if (handle)
        *handle = is_found ? MPI_MESSAGE_NO_PROC : MPI_MESSAGE_NULL;
    if (message && handle) {
        message->communicator = communicator_hold(call->communicator);
        *handle = call_add_handle(call, &call->rank->messages, HANDLE_MESSAGE, message);
    }
    if (message)
        outcome = (struct outcome){.source = message->rts.envelope.key.source,
                                   .tag = message->rts.envelope.key.tag,
                                   .size = message->rts.size};
    if (is_found)
        status_fill(status, &outcome);
    return MPI_SUCCESS;
}

int PMPI_Probe(int source, int tag, MPI_Comm comm, MPI_Status *status)
{
    struct call call = CALL_BEGIN();

    return probe(&call, source, tag, comm, NULL, NULL, status);
}
PUBLIC_NAME(MPI_Probe);

int PMPI_Iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status)
{
    struct call call = CALL_BEGIN();

    return call_check_pointer(&call, flag) ? probe(&call, source, tag, comm, flag, NULL, status)
                                           : call.result;
}
PUBLIC_NAME(MPI_Iprobe);

int PMPI_Mprobe(int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status)
{
    struct call call = CALL_BEGIN();

    return call_check_pointer(&call, message)
               ? probe(&call, source, tag, comm, NULL, message, status)
               : call.result;
}
PUBLIC_NAME(MPI_Mprobe);

int PMPI_Improbe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                 MPI_Status *status)
{
    struct call call = CALL_BEGIN();

    return call_check_pointer(&call, flag) && call_check_pointer(&call, message)
               ? probe(&call, source, tag, comm, flag, message, status)
               : call.result;
}
PUBLIC_NAME(MPI_Improbe);

static struct request *start_receiving(struct call *call, void *buffer, int count,
                                       MPI_Datatype type, MPI_Message *handle)
{
    struct data data;

    if (!call_check_pointer(call, handle))
        return NULL;

    uint32_t index = handle_index(HANDLE_MESSAGE, *handle);
    struct message *message = table_get(&call->rank->messages, index);
    call->communicator = message ? message->communicator : call->rank->world;
    if (!call_check(call, message || *handle == MPI_MESSAGE_NO_PROC, MPI_ERR_REQUEST,
                    "the handle names no message") ||
        !call_find_data(call, buffer, count, type, &data))
        return NULL;

    struct request *request =
        request_create(call->rank, REQUEST_RECEIVE, call->communicator, &data);
    *handle = MPI_MESSAGE_NULL;
    if (message) {
        table_remove(&call->rank->messages, index);
        communicator_release(message->communicator);
        receive_start_with(request, message);
    } else {
        request->has_no_peer = true;
        receive_start(request);
    }
    return request;
}

int PMPI_Mrecv(void *buf, int count, MPI_Datatype datatype, MPI_Message *message,
               MPI_Status *status)
{
    struct call call = CALL_BEGIN();
    struct request *started = call_check_pointer(&call, status)
                                  ? start_receiving(&call, buf, count, datatype, message)
                                  : NULL;

    return started ? call_finish(&call, started, status) : call.result;
}
PUBLIC_NAME(MPI_Mrecv);

int PMPI_Imrecv(void *buf, int count, MPI_Datatype datatype, MPI_Message *message,
                MPI_Request *request)
{
    struct call call = CALL_BEGIN();
    struct request *started = call_check_pointer(&call, request)
                                  ? start_receiving(&call, buf, count, datatype, message)
                                  : NULL;

    if (started)
        *request = handle_make(HANDLE_REQUEST, started->index);
    return call.result;
}
PUBLIC_NAME(MPI_Imrecv);
