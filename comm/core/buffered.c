#include "comm/core/buffered.h"

#include "comm/core/compound.h"
#include "comm/core/protocol.h"
#include "comm/core/session.h"

#include <stdalign.h>
#include <stdlib.h>

/* With its alignment, this must stay within MPI_BSEND_OVERHEAD. */
struct segment {
    struct list node;
    size_t size;
    char bytes[];
};

static struct segment *allocate_segment(struct attached_buffer *buffer, size_t size)
{
    struct segment *segment = malloc(sizeof *segment + size);

    if (segment)
        list_append(&buffer->segments, &segment->node);
    return segment;
}

/* A new segment in the gap after `previous`, which may be the list's head; or NULL. */
static struct segment *fill_gap(struct attached_buffer *buffer, struct list *previous, size_t size)
{
    const struct segment *before = OWNER_OF(previous, struct segment, node);
    struct list *next = previous->next;
    size_t start =
        previous == &buffer->segments ? 0 : (size_t)(before->bytes - buffer->start) + before->size;
    size_t end = next == &buffer->segments ? buffer->size : (size_t)((char *)next - buffer->start);

    start += -((uintptr_t)buffer->start + start) % alignof(struct segment);
    if (start + sizeof(struct segment) + size > end)
        return NULL;

    struct segment *segment = (struct segment *)(void *)(buffer->start + start);
    segment->size = size;
    list_append(next, &segment->node);
    buffer->newest = &segment->node;
    return segment;
}

/* The search goes round the buffer from the newest segment, so it mostly ends at once. */
static struct segment *claim_segment(struct attached_buffer *buffer, size_t size)
{
    if (buffer->is_automatic)
        return allocate_segment(buffer, size);
    if (!buffer->is_attached)
        return NULL;

    struct list *first = buffer->newest ? buffer->newest : &buffer->segments;
    struct segment *segment = fill_gap(buffer, first, size);
    for (struct list *node = first->next; !segment && node != first; node = node->next)
        segment = fill_gap(buffer, node, size);
    return segment;
}

/* The one that serves a communicator which has none of its own. */
static struct attached_buffer *choose_wider_buffer(const struct request *request)
{
    const struct session *session = session_of_group(request->rank, request->communicator->group);

    return session && session->communicator->buffer ? session->communicator->buffer
                                                    : &request->rank->buffer;
}

static struct attached_buffer *choose_buffer(const struct request *request)
{
    return request->communicator->buffer ? request->communicator->buffer
                                         : choose_wider_buffer(request);
}

static bool send_copy(const struct request *request)
{
    struct rank *rank = request->rank;
    size_t size = request->data.size;
    struct attached_buffer *buffer = choose_buffer(request);
    struct segment *segment = claim_segment(buffer, size);

    /* Earlier messages may have been received without our having looked. */
    for (int tries = 0; !segment && tries < 16; tries++) {
        progress_wait(rank, WAIT_NOT_AT_ALL);
        buffer = choose_buffer(request);
        segment = claim_segment(buffer, size);
    }
    if (!segment)
        return false;
    data_read(&request->data, 0, size, segment->bytes);

    struct data packed = {.size = size, .contiguous = segment->bytes};
    struct request *copy = request_create(rank, REQUEST_SEND, request->communicator, &packed);
    copy->key = request->key;
    copy->peer = request->peer;
    copy->is_abandoned = true;
    copy->send.buffer = buffer;
    send_start_from(copy, &segment->node, SENDER_LEAVES);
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
    struct attached_buffer *buffer = choose_buffer(request);

    /* The communicator, or its session, may have got its own after the send. */
    if ((uintptr_t)segment - (uintptr_t)buffer->start >= buffer->size)
        buffer = choose_wider_buffer(request);
    if ((uintptr_t)segment - (uintptr_t)buffer->start >= buffer->size)
        buffer = &request->rank->buffer;

    struct list *segments = &buffer->segments;
    struct list *next = segments->next;
    while (next != segments && (uintptr_t)next < (uintptr_t)segment)
        next = next->next;
    segment->size = request->data.size;
    list_append(next, &segment->node);
    request->send.segment = &segment->node;
    request->send.buffer = buffer;
}

/* A send that is a step of an earlier flush makes that one a step of this. */
struct request *buffered_flush(struct rank *rank, struct communicator *communicator,
                               const struct attached_buffer *buffer)
{
    struct request *flush = compound_create(rank, communicator, NULL);

    for (uint32_t index = 0; index < rank->requests.size; index++) {
        struct request *step = table_get(&rank->requests, index);

        if (!step || !buffered_holds_data_of(step) || step->send.buffer != buffer)
            continue;
        while (step->parent)
            step = step->parent;
        if (step != flush)
            compound_adopt(flush, step);
    }
    compound_close(flush);
    return flush;
}
