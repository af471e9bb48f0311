/* Sends and receives, in all their forms. What a short message passes through is inline. */
#ifndef COMM_MPI_POINT_TO_POINT_H
#define COMM_MPI_POINT_TO_POINT_H

#include "comm/core/arrival.h"
#include "comm/core/eager.h"
#include "comm/mpi/entry.h"

/* NULL after an error. */
HOT struct request *transmission_start(struct call *call, enum request_kind kind,
                                       const struct data *data, const struct address *address,
                                       enum sender sender)
{
    if (kind == REQUEST_SEND && address->peer &&
        eager_send_at_once(address->peer, &address->key, data))
        return call->rank->sent;

    struct request *request = call_make_request(call, kind, data, address);
    if (call_start(call, request, sender))
        return request;
    request_destroy(request);
    return NULL;
}

/* For the next. Its arguments are copies, so that the caller's own can stay in registers. */
int transmission_run_request(struct call call, enum request_kind kind, struct data data,
                             struct address address, MPI_Status *status);

/* The blocking, the non-blocking and the persistent form. */
HOT int transmission_run(struct call *call, enum request_kind kind, const struct data *data,
                         const struct address *address, MPI_Status *status)
{
    struct outcome outcome;

    if (kind == REQUEST_SEND && address->peer &&
        eager_send_at_once(address->peer, &address->key, data))
        return MPI_SUCCESS;
    if (kind == REQUEST_RECEIVE && !address->is_nobody &&
        arrival_await(call->rank, &address->key, data, &outcome)) {
        status_fill(status, &outcome);
        return MPI_SUCCESS;
    }
    return transmission_run_request(*call, kind, *data, *address, status);
}

HOT void transmission_begin(struct call *call, enum request_kind kind, const struct data *data,
                            const struct address *address, MPI_Request *handle)
{
    struct request *request = transmission_start(call, kind, data, address, SENDER_MAY_CANCEL);

    if (request)
        *handle = handle_make(HANDLE_REQUEST, request->index);
}

static inline void transmission_prepare(struct call *call, enum request_kind kind,
                                        const struct data *data, const struct address *address,
                                        MPI_Request *handle)
{
    struct request *request = call_make_request(call, kind, data, address);

    request->is_persistent = true;
    *handle = handle_make(HANDLE_REQUEST, request->index);
}

int transmission_exchange(struct call *call, const struct data *sent,
                          const struct address *destination, const struct data *received,
                          const struct address *source, MPI_Status *status);
int transmission_replace(struct call *call, const struct data *data,
                         const struct address *destination, const struct address *source,
                         MPI_Status *status);

/* The non-blocking form of both. The two data may be the same. */
void transmission_begin_exchange(struct call *call, const struct data *sent,
                                 const struct address *destination, const struct data *received,
                                 const struct address *source, MPI_Request *handle);

#endif
