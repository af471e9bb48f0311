/* A buffered send packs its data into an attached buffer, and leaves the rest to a standard send
 * from there, for which nobody waits. */
#ifndef COMM_CORE_BUFFERED_H
#define COMM_CORE_BUFFERED_H

#include "comm/core/request.h"

/* Starts one whose key and peer are set. It is complete at once. False if the buffer has no room.
 */
bool buffered_send_start(struct request *request);

/* For a send that has moved to this process, and whose data lies in a segment of a buffer. */
void buffered_send_resume(struct request *request);

/* A request that completes when the messages that are now in the buffer have left it. The buffer
 * may be NULL. */
struct request *buffered_flush(struct rank *rank, struct communicator *communicator,
                               const struct attached_buffer *buffer);

static inline bool buffered_holds_data_of(const struct request *request)
{
    return request->kind == REQUEST_SEND && request->stage != STAGE_INACTIVE &&
           request->send.segment;
}

#endif
