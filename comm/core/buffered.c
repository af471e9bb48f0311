/* A buffered send packs its data into the attached buffer, and leaves the rest to a standard send
 * from there, for which nobody waits. */
#include "comm/core/progress.h"
#include "comm/core/protocol.h"

#include <stdalign.h>

/* With its alignment, this must stay within MPI_BSEND_OVERHEAD. */
struct segment {
    struct list node;
    size_t size;
    char bytes[];
};

/* The first gap that is large enough. */
static struct segment *claim_segment(struct attached_buffer *buffer, size_t size)
{
    size_t gap_start = 0;

    for (struct list *next = buffer->segments.next; buffer->is_attached; next = next->next) {
        bool is_last = next == &buffer->segments;
        size_t gap_end = is_last ? buffer->size : (size_t)((char *)next - buffer->start);

        gap_start += -((uintptr_t)buffer->start + gap_start) % alignof(struct segment);
        if (gap_start + sizeof(struct segment) + size <= gap_end) {
            struct segment *segment = (struct segment *)(void *)(buffer->start + gap_start);

            segment->size = size;
            list_append(next, &segment->node);
            return segment;
        }
        if (is_last)
            break;
        gap_start = gap_end + sizeof(struct segment) + OWNER_OF(next, struct segment, node)->size;
    }
    return NULL;
}

static bool send_copy(const struct request *request)
{
    struct rank *rank = request->rank;
    size_t size = request->data.size;
    struct segment *segment = claim_segment(&rank->buffer, size);

    /* Earlier messages may have been received without our having looked. */
    for (int tries = 0; !segment && tries < 16; tries++) {
        progress_wait(rank, WAIT_NOT_AT_ALL);
        segment = claim_segment(&rank->buffer, size);
    }
    if (!segment)
        return false;
    data_read(&request->data, 0, size, segment->bytes);

    struct data packed = {.size = size, .contiguous = segment->bytes};
    struct request *copy = request_create(rank, REQUEST_SEND, request->communicator, &packed);
    copy->key = request->key;
    copy->peer = request->peer;
    copy->is_abandoned = true;
    send_start_from(copy, &segment->node, false);
    return true;
}

bool buffered_send_start(struct request *request)
{
    if (!request->has_no_peer && !send_copy(request))
        return false;
    request_begin(request);
    request_end_protocol(request);
    return true;
}

void buffered_send_resume(struct request *request)
{
    struct segment *segment = OWNER_OF(request->data.contiguous, struct segment, bytes);
    struct list *segments = &request->rank->buffer.segments;
    struct list *next = segments->next;

    while (next != segments && (uintptr_t)next < (uintptr_t)segment)
        next = next->next;
    segment->size = request->data.size;
    list_append(next, &segment->node);
    request->send.segment = &segment->node;
}
