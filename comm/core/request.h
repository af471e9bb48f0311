/* A send, a receive or a longer operation, from its start to its completion. */
#ifndef COMM_CORE_REQUEST_H
#define COMM_CORE_REQUEST_H

#include "comm/core/communicator.h"
#include "comm/core/data.h"
#include "comm/core/memory.h"
#include "comm/core/progress.h"
#include "comm/core/rank.h"

#define NO_REQUEST UINT32_MAX

/* Checkpoints hold the values of these two, so a new one goes last. */
enum request_kind {
    REQUEST_SPARE,
    REQUEST_SEND, /* standard or ready */
    REQUEST_SYNCHRONOUS_SEND,
    REQUEST_BUFFERED_SEND,
    REQUEST_RECEIVE,
    REQUEST_COLLECTIVE,
    REQUEST_ONE_SIDED,
    REQUEST_GENERALIZED, /* the program's own */
    REQUEST_FETCH,       /* a receive into a message that waits */
    REQUEST_COMPOUND,
    REQUEST_PARTITIONED,
    REQUEST_FILE,
};

enum request_stage {
    STAGE_INACTIVE,
    STAGE_QUEUED,   /* a send in the outbox, or a receive in the matcher */
    STAGE_RTS_SENT, /* a send that waits for its receiver */
    STAGE_MOVING,   /* a receive that has open slices */
    STAGE_DRAINING, /* the protocol is over, but a link may still hold the completion */
    STAGE_COMPLETE,
};

struct outcome {
    int source;
    int tag;
    size_t size;
    bool is_truncated;
    uint8_t error; /* another, as its class; only a file's request has one */
    bool is_cancelled;
};

/* Something that waits in a peer's outbox. `try_send` is false while the link has no room. */
struct outgoing {
    struct list node;
    bool (*try_send)(struct outgoing *outgoing, struct peer *peer);
    bool is_allocated;
    bool may_be_overtaken;
};

/* What the program may do once a send has started. */
enum sender {
    SENDER_WAITS,
    SENDER_LEAVES,
    SENDER_MAY_CANCEL, /* and leaves */
};

struct send_state {
    struct outgoing outgoing;
    struct list *segment;           /* of an attached buffer, if the data lies there */
    struct attached_buffer *buffer; /* which that is */
    char *copy;                     /* the data, if this has taken the place of another send */
    uint32_t original;              /* the index of that one, by which the receiver knows it */
    struct lease lease;
    enum sender sender;

    /* From its RTS on. */
    uint32_t serial;
    uint32_t flags;
    size_t unanswered;  /* bytes that no CTS or FIN has covered yet */
    bool must_not_wait; /* for its receiver, as it is short or has been cancelled too late */
    bool is_starved;
    bool is_asking;   /* for HELD */
    struct list node; /* among the peer's starved sends, or its copies */
};

struct request {
    struct completion completion;
    struct rank *rank;
    uint32_t index;
    enum request_kind kind;
    enum request_stage stage;
    bool is_persistent;
    bool is_abandoned;      /* nobody will wait for it, so it frees itself */
    struct request *parent; /* of which it is a step, or NULL */

    struct communicator *communicator;
    struct data data;
    struct match_key key; /* of a send, with our own rank; of a receive, with any wildcards */
    struct peer *peer;    /* a send's; a receive's once it is matched */
    bool has_no_peer;     /* MPI_PROC_NULL */
    struct outcome outcome;

    union {
        struct send_state send;
        struct {
            struct posted posted;
            uint32_t send;
            uint32_t serial;
            struct message *message; /* of a fetch */
            size_t next_offset;      /* the first byte that is in no slice yet */
            size_t slice_size;
            bool is_lent; /* and we take the loan */
            struct list slices;
        } receive;
        struct { /* of the kinds that are made of other requests */
            unsigned steps_under_way;
            struct progress_hook *sequel; /* gets its turn when they are over; or NULL */
            struct schedule *schedule;    /* of a persistent collective */
            struct partitioned *partitioned;
            struct progress_hook hook; /* the rest is for compound.h */
            struct request *receive;
            void *scratch;
        } whole;
        struct {
            program_function *query;
            program_function *free;
            program_function *cancel;
            void *state;
            bool is_fortran;
        } generalized;
        struct {
            uint32_t member;
            uint32_t number;
            bool writes;
        } file_failure; /* until the program is told of it */
        struct request *next_spare;
    };
};

/* A part of a long message, from when its receiver has chosen its way until it is in place. */
struct slice {
    struct list node;
    struct request *request;
    size_t offset;
    size_t length;
    size_t arrived; /* in fragments */
    struct lease lease;
    struct completion get; /* finishes it, once we have read its bytes ourselves */
    struct offer *offer;   /* while it waits for fragments that it could do without */
};

struct request *request_allocate(struct rank *rank);

/* The data's type may be NULL, if its size is 0. */
HOT struct request *request_create(struct rank *rank, enum request_kind kind,
                                   struct communicator *communicator, const struct data *data)
{
    struct request *request = rank->spare_requests ? rank->spare_requests : request_allocate(rank);

    rank->spare_requests = request->next_spare;
    request->kind = kind;
    request->stage = STAGE_INACTIVE;
    request->is_persistent = request->is_abandoned = request->has_no_peer = false;
    request->parent = NULL;
    request->communicator = communicator_hold(communicator);
    request->data = *data;
    if (data->type)
        datatype_hold(data->type);
    return request;
}

static inline void request_destroy(struct request *request)
{
    if (request == request->rank->sent)
        return;
    datatype_release(request->data.type);
    communicator_release(request->communicator);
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
    process_note_work(request->rank->process);
}

/* For a request that has steps under way. Until they are over, the hook is in no list, and costs
 * progress nothing. */
static inline void request_await_steps(struct request *whole, struct progress_hook *sequel)
{
    whole->whole.sequel = sequel;
}

static inline void request_end_step(struct request *whole, const struct request *step)
{
    whole->outcome.is_truncated |= step->outcome.is_truncated;
    if (--whole->whole.steps_under_way == 0 && whole->whole.sequel) {
        progress_add_hook(whole->rank, whole->whole.sequel);
        whole->whole.sequel = NULL;
    }
}

/* For a request that nothing holds but its protocol. It may be gone afterwards. */
static inline void request_complete(struct request *request)
{
    request->stage = STAGE_COMPLETE;
    if (request->parent)
        request_end_step(request->parent, request);
    if (request->is_abandoned)
        request_destroy(request);
}

/* What a request's completion does once nothing holds it. */
void request_finish(struct completion *completion);

/* Releases the protocol's hold. The request may be gone afterwards. */
static inline void request_end_protocol(struct request *request)
{
    request->stage = STAGE_DRAINING;
    completion_release(&request->completion);
}

/* Destroys it now if it is not under way, and otherwise when it completes. */
void request_abandon(struct request *request);

/* Tells a timeline whom the wait for a complete request was for. */
static inline void request_blame(const struct request *request)
{
    struct timeline *timeline = request->rank->recording.timeline;

    if (__builtin_expect(!timeline, true))
        return;

    bool has_peer = request->kind <= REQUEST_RECEIVE && !request->has_no_peer && request->peer;
    timeline_blame(timeline, has_peer                              ? request->peer->world_rank
                             : request->kind == REQUEST_COLLECTIVE ? AWAITS_COLLECTIVE
                                                                   : AWAITS_OTHER);
}

static inline void request_wait(const struct request *request)
{
    if (request->stage == STAGE_COMPLETE)
        return;
    progress_begin_wait(request->rank);
    while (request->stage != STAGE_COMPLETE)
        progress_wait(request->rank, WAIT_FOR_LINKS);
    progress_end_wait(request->rank, AWAITS_BLAME);
    request_blame(request);
}

/* The request of that index, if it is at that stage with that peer; for checking packets. */
struct request *request_find(struct peer *peer, uint64_t index, enum request_stage stage);

#endif
