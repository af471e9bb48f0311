/* Attaching, flushing and detaching the buffers of buffered sends. */
#ifndef COMM_MPI_BUFFERS_H
#define COMM_MPI_BUFFERS_H

#include "comm/mpi/entry.h"

void buffer_attach(struct call *call, struct attached_buffer *attached, void *buffer,
                   MPI_Count size);

/* Waits for its messages. Returns its size, and puts its address into `place`. */
MPI_Count buffer_detach(struct call *call, struct attached_buffer *attached, void *place);

/* It waits, unless there is a place for a request. The buffer may be NULL. */
void buffer_flush(struct call *call, const struct attached_buffer *attached, MPI_Request *handle);

/* The same for a communicator's own. */
void buffer_attach_to(struct call *call, struct communicator *communicator, void *buffer,
                      MPI_Count size);
MPI_Count buffer_detach_from(struct call *call, struct communicator *communicator, void *place);

#endif
