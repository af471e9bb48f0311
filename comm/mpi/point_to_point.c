#include "comm/mpi/point_to_point.h"

#include "comm/core/compound.h"

#include <stdlib.h>

_Static_assert(MPI_ANY_SOURCE == MATCH_ANY_SOURCE && MPI_ANY_TAG == MATCH_ANY_TAG,
               "wildcards go to the matcher as they are");

int transmission_run_request(struct call call, enum request_kind kind, struct data data,
                             struct address address, MPI_Status *status)
{
    struct request *request = call_make_request(&call, kind, &data, &address);

    if (call_start(&call, request, SENDER_WAITS))
        return call_finish(&call, request, status);
    request_destroy(request);
    return call.result;
}

int transmission_exchange(struct call *call, const struct data *sent,
                          const struct address *destination, const struct data *received,
                          const struct address *source, MPI_Status *status)
{
    struct request *send = transmission_start(call, REQUEST_SEND, sent, destination, SENDER_WAITS);

    if (send == call->rank->sent)
        return transmission_run(call, REQUEST_RECEIVE, received, source, status);

    /* In this order, the receive knows that the peer has copying to do as well. */
    struct request *receive = call_make_request(call, REQUEST_RECEIVE, received, source);
    receive_start(receive);
    call_finish(call, send, MPI_STATUS_IGNORE);
    return call_finish(call, receive, status);
}

/* Its bytes are NULL after an error. */
static struct data copy_data(struct call *call, const struct data *data)
{
    struct data copy = data_bytes(malloc(data->size + 1), data->size);

    if (call_check(call, copy.buffer != NULL, MPI_ERR_NO_MEM, "the data must be copied"))
        data_read(data, 0, data->size, copy.buffer);
    return copy;
}

int transmission_replace(struct call *call, const struct data *data,
                         const struct address *destination, const struct address *source,
                         MPI_Status *status)
{
    struct data copy = copy_data(call, data);

    if (copy.buffer)
        call->result = transmission_exchange(call, &copy, destination, data, source, status);
    free(copy.buffer);
    return call->result;
}

void transmission_begin_exchange(struct call *call, const struct data *sent,
                                 const struct address *destination, const struct data *received,
                                 const struct address *source, MPI_Request *handle)
{
    struct data copy = {0};

    if (sent == received && !(copy = copy_data(call, sent)).buffer)
        return;

    struct request *compound = compound_create(call->rank, call->communicator, copy.buffer);
    compound_send(compound,
                  call_make_request(call, REQUEST_SEND, copy.buffer ? &copy : sent, destination));
    compound_receive(compound, call_make_request(call, REQUEST_RECEIVE, received, source));
    compound_close(compound);
    *handle = handle_make(HANDLE_REQUEST, compound->index);
}
