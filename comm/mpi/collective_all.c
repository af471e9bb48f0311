/* The collectives that move data from all members to all. */
#include "comm/mpi/blocks.h"

#include <stdlib.h>

/* An allgather where a single block is sent. NULL if a check fails. */
static struct schedule *exchange(struct call *call, struct side sent, struct side received,
                                 MPI_Comm comm)
{
    if (!call_find_communicator(call, comm))
        return NULL;

    const struct group *partners = call->communicator->partners;
    bool is_in_place = call_is_in_place(call, sent.buffer);
    struct schedule *schedule = NULL;
    struct blocks outgoing = {0};
    struct blocks incoming = {0};
    if (call_find_blocks(call, &received, partners->size, &incoming) &&
        (is_in_place || call_find_blocks(call, &sent, partners->size, &outgoing))) {
        schedule = call_schedule(call);
        if (sent.form == SIDE_SINGLE)
            collective_allgather(schedule,
                                 is_in_place ? blocks_at(&incoming, partners->own) : outgoing.first,
                                 &incoming);
        else
            collective_alltoall(schedule, is_in_place ? &incoming : &outgoing, &incoming);
    }
    free(outgoing.each);
    free(incoming.each);
    return schedule;
}

int PMPI_Allgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                   int recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call, exchange(&call, side_single(sendbuf, sendcount, sendtype),
                                         side_regular(recvbuf, recvcount, recvtype), comm));
}
PUBLIC_NAME(MPI_Allgather);

int PMPI_Iallgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                    int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call,
                          exchange(&call, side_single(sendbuf, sendcount, sendtype),
                                   side_regular(recvbuf, recvcount, recvtype), comm),
                          request);
}
PUBLIC_NAME(MPI_Iallgather);

int PMPI_Allgatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                    const int recvcounts[], const int displs[], MPI_Datatype recvtype,
                    MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call,
                         exchange(&call, side_single(sendbuf, sendcount, sendtype),
                                  side_varying(recvbuf, recvcounts, displs, recvtype), comm));
}
PUBLIC_NAME(MPI_Allgatherv);

int PMPI_Iallgatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                     const int recvcounts[], const int displs[], MPI_Datatype recvtype,
                     MPI_Comm comm, MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call,
                          exchange(&call, side_single(sendbuf, sendcount, sendtype),
                                   side_varying(recvbuf, recvcounts, displs, recvtype), comm),
                          request);
}
PUBLIC_NAME(MPI_Iallgatherv);

int PMPI_Alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call, exchange(&call, side_regular(sendbuf, sendcount, sendtype),
                                         side_regular(recvbuf, recvcount, recvtype), comm));
}
PUBLIC_NAME(MPI_Alltoall);

int PMPI_Ialltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                   int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call,
                          exchange(&call, side_regular(sendbuf, sendcount, sendtype),
                                   side_regular(recvbuf, recvcount, recvtype), comm),
                          request);
}
PUBLIC_NAME(MPI_Ialltoall);

int PMPI_Alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[],
                   MPI_Datatype sendtype, void *recvbuf, const int recvcounts[],
                   const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call,
                         exchange(&call, side_varying(sendbuf, sendcounts, sdispls, sendtype),
                                  side_varying(recvbuf, recvcounts, rdispls, recvtype), comm));
}
PUBLIC_NAME(MPI_Alltoallv);

int PMPI_Ialltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[],
                    MPI_Datatype sendtype, void *recvbuf, const int recvcounts[],
                    const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call,
                          exchange(&call, side_varying(sendbuf, sendcounts, sdispls, sendtype),
                                   side_varying(recvbuf, recvcounts, rdispls, recvtype), comm),
                          request);
}
PUBLIC_NAME(MPI_Ialltoallv);

int PMPI_Alltoallw(const void *sendbuf, const int sendcounts[], const int sdispls[],
                   const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
                   const int rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call,
                         exchange(&call, side_typed(sendbuf, sendcounts, sdispls, NULL, sendtypes),
                                  side_typed(recvbuf, recvcounts, rdispls, NULL, recvtypes), comm));
}
PUBLIC_NAME(MPI_Alltoallw);

int PMPI_Ialltoallw(const void *sendbuf, const int sendcounts[], const int sdispls[],
                    const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
                    const int rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm,
                    MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call,
                          exchange(&call, side_typed(sendbuf, sendcounts, sdispls, NULL, sendtypes),
                                   side_typed(recvbuf, recvcounts, rdispls, NULL, recvtypes), comm),
                          request);
}
PUBLIC_NAME(MPI_Ialltoallw);
