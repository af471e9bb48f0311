#include "comm/mpi/buffers.h"

#include <stdlib.h>

static bool check_buffer(struct call *call, bool has_one, const void *buffer, MPI_Count size)
{
    return call_check(call, !has_one, MPI_ERR_BUFFER, "one is attached already") &&
           (buffer == MPI_BUFFER_AUTOMATIC ||
            (call_check(call, size >= 0, MPI_ERR_ARG, "the size is negative") &&
             call_check(call, buffer || size == 0, MPI_ERR_BUFFER, "it is null")));
}

void buffer_attach(struct call *call, struct attached_buffer *attached, void *buffer,
                   MPI_Count size)
{
    bool is_automatic = buffer == MPI_BUFFER_AUTOMATIC;

    if (!check_buffer(call, attached->is_attached, buffer, size))
        return;
    *attached = (struct attached_buffer){.is_attached = true,
                                         .is_automatic = is_automatic,
                                         .start = buffer,
                                         .size = is_automatic ? 0 : (size_t)size};
    list_init(&attached->segments);
}

MPI_Count buffer_detach(struct call *call, struct attached_buffer *attached, void *place)
{
    while (attached->is_attached && !list_is_empty(&attached->segments))
        progress_wait(call->rank, WAIT_FOR_LINKS);
    memcpy(place, &attached->start, sizeof attached->start);

    MPI_Count size = (MPI_Count)attached->size;
    attached->is_attached = attached->is_automatic = false;
    attached->start = NULL;
    attached->size = 0;
    return size;
}

void buffer_flush(struct call *call, const struct attached_buffer *attached, MPI_Request *handle)
{
    struct request *flush = buffered_flush(
        call->rank, call->communicator ? call->communicator : call->rank->self, attached);

    if (handle)
        *handle = handle_make(HANDLE_REQUEST, flush->index);
    else
        call_finish(call, flush, MPI_STATUS_IGNORE);
}

void buffer_attach_to(struct call *call, struct communicator *communicator, void *buffer,
                      MPI_Count size)
{
    if (!check_buffer(call, communicator->buffer != NULL, buffer, size))
        return;
    communicator->buffer = process_allocate(call->rank->process, sizeof *communicator->buffer);
    communicator->buffer->is_attached = false;
    buffer_attach(call, communicator->buffer, buffer, size);
}

MPI_Count buffer_detach_from(struct call *call, struct communicator *communicator, void *place)
{
    MPI_Count size = buffer_detach(
        call, communicator->buffer ? communicator->buffer : &(struct attached_buffer){0}, place);

    free(communicator->buffer);
    communicator->buffer = NULL;
    return size;
}
