/* A send, a receive or a collective, from its start to its completion. */
#ifndef COMM_CORE_REQUEST_H
#define COMM_CORE_REQUEST_H

#include "comm/core/memory.h"
#include "comm/core/rank.h"
#include "comm/datatype/datatype.h"

#include <string.h>

#define NO_REQUEST UINT32_MAX

/* Some elements in the program's memory. */
struct data {
    void *buffer;
    struct datatype *type;
    size_t size;      /* packed */
    char *contiguous; /* where those bytes start, if they are a single run; else NULL */
};

/* A buffer may be MPI_BOTTOM, on which pointer arithmetic is undefined. */
static inline void *address_add(const void *address, ptrdiff_t bytes)
{
    return (void *)((uintptr_t)address + (uintptr_t)bytes); /* NOLINT(performance-no-int-to-ptr) */
}

static inline struct data data_describe(const void *buffer, size_t count, struct datatype *type)
{
    char *start = address_add(buffer, type->true_lower_bound);

    return (struct data){(void *)buffer, type, count * type->size,
                         datatype_is_contiguous(type, count) ? start : NULL};
}

static inline void data_read(const struct data *data, size_t offset, size_t length, void *packed)
{
    if (data->contiguous)
        memcpy(packed, data->contiguous + offset, length);
    else
        datatype_pack(data->type, data->buffer, offset, length, packed);
}

static inline void data_write(const struct data *data, size_t offset, size_t length,
                              const void *packed)
{
    if (data->contiguous)
        memcpy(data->contiguous + offset, packed, length);
    else
        datatype_unpack(data->type, data->buffer, offset, length, packed);
}

enum request_kind {
    REQUEST_SPARE,
    REQUEST_SEND, /* standard or ready */
    REQUEST_SYNCHRONOUS_SEND,
    REQUEST_BUFFERED_SEND,
    REQUEST_RECEIVE,
    REQUEST_COLLECTIVE,
};

enum request_stage {
    STAGE_INACTIVE,
    STAGE_QUEUED,   /* a send in the outbox, or a receive in the matcher */
    STAGE_OFFERED,  /* a send that waits for its receiver */
    STAGE_MOVING,   /* a receive that has open windows */
    STAGE_DRAINING, /* the protocol is over, but a link may still hold the completion */
    STAGE_COMPLETE,
};

struct outcome {
    int source;
    int tag;
    size_t size;
    bool is_truncated;
    bool is_cancelled;
};

/* Something that waits in a peer's outbox. `try_send` is false while the link has no room. */
struct outgoing {
    struct list node;
    bool (*try_send)(struct outgoing *outgoing, struct peer *peer);
    bool is_allocated;
};

struct request {
    struct completion completion;
    struct rank *rank;
    uint32_t index;
    enum request_kind kind;
    enum request_stage stage;
    bool is_persistent;
    bool is_abandoned; /* nobody will wait for it, so it frees itself */

    struct communicator *communicator;
    struct data data;
    struct match_key key; /* of a send, with our own rank; of a receive, with any wildcards */
    struct peer *peer;    /* a send's; a receive's once it is matched */
    bool has_no_peer;     /* MPI_PROC_NULL */
    struct outcome outcome;

    union {
        struct {
            struct outgoing outgoing;
            size_t unsettled; /* bytes for which the receiver has not asked yet */
            struct lease lease;
            struct list *segment; /* of the attached buffer, if the data lies there */
        } send;
        struct {
            struct posted posted;
            uint32_t send;
            size_t next_offset; /* the first byte that is in no window yet */
            size_t window_size;
            struct list windows;
        } receive;
        struct request *next_spare;
    };
};

struct request *request_allocate(struct rank *rank);

/* The data's type may be NULL, if its size is 0. */
static inline struct request *request_create(struct rank *rank, enum request_kind kind,
                                             struct communicator *communicator,
                                             const struct data *data)
{
    struct request *request = rank->spare_requests ? rank->spare_requests : request_allocate(rank);

    rank->spare_requests = request->next_spare;
    request->kind = kind;
    request->stage = STAGE_INACTIVE;
    request->is_persistent = request->is_abandoned = request->has_no_peer = false;
    request->communicator = communicator;
    request->data = *data;
    if (data->type)
        datatype_hold(data->type);
    return request;
}

static inline void request_destroy(struct request *request)
{
    datatype_release(request->data.type);
    request->kind = REQUEST_SPARE;
    request->stage = STAGE_INACTIVE;
    request->next_spare = request->rank->spare_requests;
    request->rank->spare_requests = request;
}

/* Starts a request, which is then held once, for its protocol. */
static inline void request_begin(struct request *request)
{
    request->completion.holds = 1;
    request->stage = STAGE_QUEUED;
    request->outcome = (struct outcome){.source = MATCH_ANY_SOURCE, .tag = MATCH_ANY_TAG};
    request->rank->process->idle_polls = 0;
}

/* Releases that hold. The request may be gone afterwards. */
static inline void request_end_protocol(struct request *request)
{
    request->stage = STAGE_DRAINING;
    completion_release(&request->completion);
}

/* Destroys it now if it is not under way, and otherwise when it completes. */
void request_abandon(struct request *request);

void request_wait(struct request *request);

/* Takes back a send or a receive, if it is not matched yet. It still has to complete. */
void request_cancel(struct request *request);

/* The request of that index, if it is at that stage with that peer; for checking packets. */
struct request *request_find(struct peer *peer, uint64_t index, enum request_stage stage);

#endif
