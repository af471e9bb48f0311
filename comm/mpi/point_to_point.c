/* Sends and receives, in all their forms. A ready send is a standard one. */
#include "comm/core/eager.h"
#include "comm/core/progress.h"
#include "comm/mpi/entry.h"

#include <stdlib.h>

_Static_assert(MPI_ANY_SOURCE == MATCH_ANY_SOURCE && MPI_ANY_TAG == MATCH_ANY_TAG,
               "wildcards go to the matcher as they are");

/* The arguments that all forms have. */
struct transmission {
    const void *buffer;
    int count;
    MPI_Datatype type;
    int member;
    int tag;
    MPI_Comm communicator;
};

HOT bool check(struct call *call, enum request_kind kind, struct transmission arguments,
               struct data *data, struct address *address)
{
    return call_find_communicator(call, arguments.communicator) &&
           call_find_data(call, arguments.buffer, arguments.count, arguments.type, data) &&
           call_find_address(call, kind, arguments.member, arguments.tag, address);
}

/* Like the next, it is NULL if a check fails. */
static struct request *make_request(struct call *call, enum request_kind kind,
                                    struct transmission arguments)
{
    struct address address;
    struct data data;

    return check(call, kind, arguments, &data, &address)
               ? call_make_request(call, kind, &data, &address)
               : NULL;
}

HOT struct request *start_request(struct call *call, enum request_kind kind,
                                  struct transmission arguments, bool may_be_cancelled)
{
    struct address address;
    struct data data;

    if (!check(call, kind, arguments, &data, &address))
        return NULL;
    if (kind == REQUEST_SEND && address.peer &&
        eager_send_at_once(address.peer, &address.key, &data))
        return call->rank->sent;

    struct request *request = call_make_request(call, kind, &data, &address);
    if (call_start(call, request, may_be_cancelled))
        return request;
    request_destroy(request);
    return NULL;
}

HOT int run_blocking(struct call call, enum request_kind kind, struct transmission arguments,
                     MPI_Status *status)
{
    struct request *request =
        call_check_pointer(&call, status) ? start_request(&call, kind, arguments, false) : NULL;

    return request && request != call.rank->sent ? call_finish(&call, request, status)
                                                 : call.result;
}

HOT int run_immediate(struct call call, enum request_kind kind, struct transmission arguments,
                      MPI_Request *handle)
{
    struct request *request =
        call_check_pointer(&call, handle) ? start_request(&call, kind, arguments, true) : NULL;

    if (request)
        *handle = handle_make(HANDLE_REQUEST, request->index);
    return call.result;
}

static int make_persistent(struct call call, enum request_kind kind, struct transmission arguments,
                           MPI_Request *handle)
{
    struct request *request =
        call_check_pointer(&call, handle) ? make_request(&call, kind, arguments) : NULL;

    if (request) {
        request->is_persistent = true;
        *handle = handle_make(HANDLE_REQUEST, request->index);
    }
    return call.result;
}

/* For entry points whose parameters have the standard's names. */
#define TO(member) ((struct transmission){buf, count, datatype, member, tag, comm})

int PMPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    return run_blocking(CALL_BEGIN(), REQUEST_SEND, TO(dest), MPI_STATUS_IGNORE);
}
PUBLIC_NAME(MPI_Send);

int PMPI_Ssend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    return run_blocking(CALL_BEGIN(), REQUEST_SYNCHRONOUS_SEND, TO(dest), MPI_STATUS_IGNORE);
}
PUBLIC_NAME(MPI_Ssend);

int PMPI_Bsend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    return run_blocking(CALL_BEGIN(), REQUEST_BUFFERED_SEND, TO(dest), MPI_STATUS_IGNORE);
}
PUBLIC_NAME(MPI_Bsend);

int PMPI_Rsend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    return run_blocking(CALL_BEGIN(), REQUEST_SEND, TO(dest), MPI_STATUS_IGNORE);
}
PUBLIC_NAME(MPI_Rsend);

int PMPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
               MPI_Request *request)
{
    return run_immediate(CALL_BEGIN(), REQUEST_SEND, TO(dest), request);
}
PUBLIC_NAME(MPI_Isend);

int PMPI_Issend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                MPI_Request *request)
{
    return run_immediate(CALL_BEGIN(), REQUEST_SYNCHRONOUS_SEND, TO(dest), request);
}
PUBLIC_NAME(MPI_Issend);

int PMPI_Ibsend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                MPI_Request *request)
{
    return run_immediate(CALL_BEGIN(), REQUEST_BUFFERED_SEND, TO(dest), request);
}
PUBLIC_NAME(MPI_Ibsend);

int PMPI_Irsend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                MPI_Request *request)
{
    return run_immediate(CALL_BEGIN(), REQUEST_SEND, TO(dest), request);
}
PUBLIC_NAME(MPI_Irsend);

int PMPI_Send_init(const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                   MPI_Comm comm, MPI_Request *request)
{
    return make_persistent(CALL_BEGIN(), REQUEST_SEND, TO(dest), request);
}
PUBLIC_NAME(MPI_Send_init);

int PMPI_Ssend_init(const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                    MPI_Comm comm, MPI_Request *request)
{
    return make_persistent(CALL_BEGIN(), REQUEST_SYNCHRONOUS_SEND, TO(dest), request);
}
PUBLIC_NAME(MPI_Ssend_init);

int PMPI_Bsend_init(const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                    MPI_Comm comm, MPI_Request *request)
{
    return make_persistent(CALL_BEGIN(), REQUEST_BUFFERED_SEND, TO(dest), request);
}
PUBLIC_NAME(MPI_Bsend_init);

int PMPI_Rsend_init(const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                    MPI_Comm comm, MPI_Request *request)
{
    return make_persistent(CALL_BEGIN(), REQUEST_SEND, TO(dest), request);
}
PUBLIC_NAME(MPI_Rsend_init);

int PMPI_Recv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Status *status)
{
    return run_blocking(CALL_BEGIN(), REQUEST_RECEIVE, TO(source), status);
}
PUBLIC_NAME(MPI_Recv);

int PMPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
               MPI_Request *request)
{
    return run_immediate(CALL_BEGIN(), REQUEST_RECEIVE, TO(source), request);
}
PUBLIC_NAME(MPI_Irecv);

int PMPI_Recv_init(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                   MPI_Request *request)
{
    return make_persistent(CALL_BEGIN(), REQUEST_RECEIVE, TO(source), request);
}
PUBLIC_NAME(MPI_Recv_init);

/* Neither starts unless both are valid. `send` may be NULL, and is destroyed in any case. */
static int exchange(struct call *call, struct request *send, struct transmission incoming,
                    MPI_Status *status)
{
    struct request *receive = send && call_check_pointer(call, status)
                                  ? make_request(call, REQUEST_RECEIVE, incoming)
                                  : NULL;

    if (!receive) {
        if (send)
            request_destroy(send);
        return call->result;
    }
    /* In this order, the receive knows that the peer has copying to do as well. */
    send_start(send);
    receive_start(receive);
    call_finish(call, send, MPI_STATUS_IGNORE);
    return call_finish(call, receive, status);
}

int PMPI_Sendrecv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag,
                  void *recvbuf, int recvcount, MPI_Datatype recvtype, int source, int recvtag,
                  MPI_Comm comm, MPI_Status *status)
{
    struct call call = CALL_BEGIN();
    struct transmission outgoing = {sendbuf, sendcount, sendtype, dest, sendtag, comm};
    struct transmission incoming = {recvbuf, recvcount, recvtype, source, recvtag, comm};

    return exchange(&call, make_request(&call, REQUEST_SEND, outgoing), incoming, status);
}
PUBLIC_NAME(MPI_Sendrecv);

int PMPI_Sendrecv_replace(void *buf, int count, MPI_Datatype datatype, int dest, int sendtag,
                          int source, int recvtag, MPI_Comm comm, MPI_Status *status)
{
    struct call call = CALL_BEGIN();
    struct transmission incoming = {buf, count, datatype, source, recvtag, comm};
    struct address address;
    struct data data;

    if (!check(&call, REQUEST_SEND,
               (struct transmission){buf, count, datatype, dest, sendtag, comm}, &data, &address))
        return call.result;

    struct data copy = {.size = data.size, .contiguous = malloc(data.size + 1)};
    if (call_check(&call, copy.contiguous != NULL, MPI_ERR_NO_MEM, "the data must be copied")) {
        data_read(&data, 0, data.size, copy.contiguous);
        call.result = exchange(&call, call_make_request(&call, REQUEST_SEND, &copy, &address),
                               incoming, status);
    }
    free(copy.contiguous);
    return call.result;
}
PUBLIC_NAME(MPI_Sendrecv_replace);

int PMPI_Buffer_attach(void *buffer, int size)
{
    struct call call = CALL_BEGIN();
    struct attached_buffer *attached = &call.rank->buffer;

    if (call_check(&call, size >= 0, MPI_ERR_ARG, "the size is negative") &&
        call_check(&call, buffer || size == 0, MPI_ERR_BUFFER, "it is null") &&
        call_check(&call, !attached->is_attached, MPI_ERR_BUFFER, "one is attached already")) {
        attached->is_attached = true;
        attached->start = buffer;
        attached->size = (size_t)size;
    }
    return call.result;
}
PUBLIC_NAME(MPI_Buffer_attach);

int PMPI_Buffer_detach(void *buffer_addr, int *size)
{
    struct call call = CALL_BEGIN();
    struct attached_buffer *attached = &call.rank->buffer;

    if (!call_check_pointer(&call, buffer_addr) || !call_check_pointer(&call, size))
        return call.result;
    while (!list_is_empty(&attached->segments))
        progress_wait(call.rank, WAIT_FOR_LINKS);
    memcpy(buffer_addr, &attached->start, sizeof attached->start);
    *size = (int)attached->size;
    attached->is_attached = false;
    attached->start = NULL;
    attached->size = 0;
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Buffer_detach);
