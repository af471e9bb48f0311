#include "comm/record/wrapper.h"

#define SEND_PARAMETERS                                                                            \
    const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm
#define SEND_ARGUMENTS buf, count, datatype, dest, tag, comm

/* The blocking, the non-blocking and the persistent form of one mode. */
#define WRAP_SENDS(blocking, immediate)                                                            \
    WRAP(blocking, (SEND_PARAMETERS), (SEND_ARGUMENTS), tally_send(count, datatype, dest, comm));  \
    WRAP(immediate, (SEND_PARAMETERS, MPI_Request * request), (SEND_ARGUMENTS, request),           \
         tally_send(count, datatype, dest, comm));                                                 \
    WRAP(blocking##_init, (SEND_PARAMETERS, MPI_Request * request), (SEND_ARGUMENTS, request),     \
         tally_keep_send(*request, count, datatype, dest, comm))

WRAP_SENDS(MPI_Send, MPI_Isend);
WRAP_SENDS(MPI_Ssend, MPI_Issend);
WRAP_SENDS(MPI_Bsend, MPI_Ibsend);
WRAP_SENDS(MPI_Rsend, MPI_Irsend);

WRAP(MPI_Sendrecv,
     (const void *sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag,
      void *recvbuf, int recvcount, MPI_Datatype recvtype, int source, int recvtag, MPI_Comm comm,
      MPI_Status *status),
     (sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount, recvtype, source, recvtag,
      comm, status),
     tally_send(sendcount, sendtype, dest, comm));

WRAP(MPI_Sendrecv_replace,
     (void *buf, int count, MPI_Datatype datatype, int dest, int sendtag, int source, int recvtag,
      MPI_Comm comm, MPI_Status *status),
     (buf, count, datatype, dest, sendtag, source, recvtag, comm, status),
     tally_send(count, datatype, dest, comm));

WRAP(MPI_Start, (MPI_Request * request), (request), tally_start_requests(1, request));

WRAP(MPI_Startall, (int count, MPI_Request array_of_requests[]), (count, array_of_requests),
     tally_start_requests(count, array_of_requests));

/* The handle is gone after the call, and may at once be another thread's. */
int PMPI_Request_free(MPI_Request *request)
{
    static __typeof__(PMPI_Request_free) *_Atomic library;

    if (!library)
        library = wrapper_find("PMPI_Request_free");
    if (wrapper_is_recording && request)
        tally_forget(*request);
    return library(request);
}
WRAPPER_EXPORT(MPI_Request_free);
