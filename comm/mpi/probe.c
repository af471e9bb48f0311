#include "comm/mpi/probe.h"

#include "comm/mpi/objects.h"

bool probe_look(struct call *call, const struct address *address, enum patience patience,
                MPI_Message *handle, MPI_Status *status)
{
    struct outcome outcome = {.source = MPI_PROC_NULL, .tag = MPI_ANY_TAG};
    struct message *message = NULL;

    communicator_hold(call->communicator); /* another thread may free it meanwhile */
    for (bool has_polled = false; !address->is_nobody; has_polled = true) {
        message = receive_probe(call->rank, &address->key, handle != NULL);
        if (message || (patience == WAIT_NOT_AT_ALL && has_polled))
            break;
        progress_wait_for(call->rank, patience, AWAITS_BLAME);
    }
    if (message && call->rank->recording.timeline)
        timeline_blame(call->rank->recording.timeline, message->peer->world_rank);

    bool is_found = message || address->is_nobody;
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
    communicator_release(call->communicator);
    return is_found;
}

bool call_check_message(struct call *call, const MPI_Message *handle)
{
    if (!call_check_pointer(call, handle))
        return false;

    const struct message *message =
        table_get(&call->rank->messages, handle_index(HANDLE_MESSAGE, *handle));
    call->communicator = message ? message->communicator : communicator_for_errors(call->rank);
    return call_check(call, message || *handle == MPI_MESSAGE_NO_PROC, MPI_ERR_REQUEST,
                      "the handle names no message");
}

struct request *probe_receive(struct call *call, const struct data *data, MPI_Message *handle)
{
    uint32_t index = handle_index(HANDLE_MESSAGE, *handle);
    struct message *message = table_get(&call->rank->messages, index);
    struct request *request = request_create(call->rank, REQUEST_RECEIVE, call->communicator, data);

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
