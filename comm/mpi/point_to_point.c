#include "comm/mpi/point_to_point.h"

#include <stdlib.h>

_Static_assert(MPI_ANY_SOURCE == MATCH_ANY_SOURCE && MPI_ANY_TAG == MATCH_ANY_TAG,
               "wildcards go to the matcher as they are");

int transmission_exchange(struct call *call, const struct data *sent,
                          const struct address *destination, const struct data *received,
                          const struct address *source, MPI_Status *status)
{
    struct request *send = call_make_request(call, REQUEST_SEND, sent, destination);
    struct request *receive = call_make_request(call, REQUEST_RECEIVE, received, source);

    /* In this order, the receive knows that the peer has copying to do as well. */
    send_start(send);
    receive_start(receive);
    call_finish(call, send, MPI_STATUS_IGNORE);
    return call_finish(call, receive, status);
}

int transmission_replace(struct call *call, const struct data *data,
                         const struct address *destination, const struct address *source,
                         MPI_Status *status)
{
    struct data copy = {.size = data->size, .contiguous = malloc(data->size + 1)};

    if (call_check(call, copy.contiguous != NULL, MPI_ERR_NO_MEM, "the data must be copied")) {
        data_read(data, 0, data->size, copy.contiguous);
        call->result = transmission_exchange(call, &copy, destination, data, source, status);
    }
    free(copy.contiguous);
    return call->result;
}

void buffer_attach(struct call *call, void *buffer, MPI_Count size)
{
    struct attached_buffer *attached = &call->rank->buffer;

    if (call_check(call, size >= 0, MPI_ERR_ARG, "the size is negative") &&
        call_check(call, buffer || size == 0, MPI_ERR_BUFFER, "it is null") &&
        call_check(call, !attached->is_attached, MPI_ERR_BUFFER, "one is attached already")) {
        attached->is_attached = true;
        attached->start = buffer;
        attached->size = (size_t)size;
    }
}

size_t buffer_detach(struct call *call, void *place)
{
    struct attached_buffer *attached = &call->rank->buffer;

    while (!list_is_empty(&attached->segments))
        progress_wait(call->rank, WAIT_FOR_LINKS);
    memcpy(place, &attached->start, sizeof attached->start);

    size_t size = attached->size;
    attached->is_attached = false;
    attached->start = NULL;
    attached->size = 0;
    return size;
}
