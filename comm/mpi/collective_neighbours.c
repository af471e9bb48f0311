/* The collectives between the neighbours of a topology. */
#include "comm/mpi/blocks.h"
#include "comm/mpi/topology.h"

#include <stdlib.h>

/* NULL if a check fails. */
static struct schedule *exchange(struct call *call, struct side sent, struct side received,
                                 MPI_Comm comm)
{
    if (!call_find_topology(call, comm, MPI_UNDEFINED))
        return NULL;

    const struct topology *topology = call->communicator->topology;
    const struct neighbours neighbours = {
        .sources = topology_list(topology, TOPOLOGY_SOURCES),
        .source_count = topology->lengths[TOPOLOGY_SOURCES],
        .destinations = topology_list(topology, TOPOLOGY_DESTINATIONS),
        .destination_count = topology->lengths[TOPOLOGY_DESTINATIONS],
        .is_grid = topology->kind == MPI_CART,
    };
    struct schedule *schedule = NULL;
    struct blocks outgoing = {0};
    struct blocks incoming = {0};
    if (call_find_blocks(call, &sent, neighbours.destination_count, &outgoing) &&
        call_find_blocks(call, &received, neighbours.source_count, &incoming)) {
        schedule = call_schedule(call);
        collective_neighbours(schedule, &neighbours, &outgoing, &incoming);
    }
    free(outgoing.each);
    free(incoming.each);
    return schedule;
}

int PMPI_Neighbor_allgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                            void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call, exchange(&call, side_single(sendbuf, sendcount, sendtype),
                                         side_regular(recvbuf, recvcount, recvtype), comm));
}
PUBLIC_NAME(MPI_Neighbor_allgather);

int PMPI_Ineighbor_allgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                             void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm,
                             MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call,
                          exchange(&call, side_single(sendbuf, sendcount, sendtype),
                                   side_regular(recvbuf, recvcount, recvtype), comm),
                          request);
}
PUBLIC_NAME(MPI_Ineighbor_allgather);

int PMPI_Neighbor_allgatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                             void *recvbuf, const int recvcounts[], const int displs[],
                             MPI_Datatype recvtype, MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call,
                         exchange(&call, side_single(sendbuf, sendcount, sendtype),
                                  side_varying(recvbuf, recvcounts, displs, recvtype), comm));
}
PUBLIC_NAME(MPI_Neighbor_allgatherv);

int PMPI_Ineighbor_allgatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                              void *recvbuf, const int recvcounts[], const int displs[],
                              MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call,
                          exchange(&call, side_single(sendbuf, sendcount, sendtype),
                                   side_varying(recvbuf, recvcounts, displs, recvtype), comm),
                          request);
}
PUBLIC_NAME(MPI_Ineighbor_allgatherv);

int PMPI_Neighbor_alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                           int recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call, exchange(&call, side_regular(sendbuf, sendcount, sendtype),
                                         side_regular(recvbuf, recvcount, recvtype), comm));
}
PUBLIC_NAME(MPI_Neighbor_alltoall);

int PMPI_Ineighbor_alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                            void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm,
                            MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call,
                          exchange(&call, side_regular(sendbuf, sendcount, sendtype),
                                   side_regular(recvbuf, recvcount, recvtype), comm),
                          request);
}
PUBLIC_NAME(MPI_Ineighbor_alltoall);

int PMPI_Neighbor_alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[],
                            MPI_Datatype sendtype, void *recvbuf, const int recvcounts[],
                            const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call,
                         exchange(&call, side_varying(sendbuf, sendcounts, sdispls, sendtype),
                                  side_varying(recvbuf, recvcounts, rdispls, recvtype), comm));
}
PUBLIC_NAME(MPI_Neighbor_alltoallv);

int PMPI_Ineighbor_alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[],
                             MPI_Datatype sendtype, void *recvbuf, const int recvcounts[],
                             const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm,
                             MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call,
                          exchange(&call, side_varying(sendbuf, sendcounts, sdispls, sendtype),
                                   side_varying(recvbuf, recvcounts, rdispls, recvtype), comm),
                          request);
}
PUBLIC_NAME(MPI_Ineighbor_alltoallv);

int PMPI_Neighbor_alltoallw(const void *sendbuf, const int sendcounts[], const MPI_Aint sdispls[],
                            const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
                            const MPI_Aint rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call,
                         exchange(&call, side_typed(sendbuf, sendcounts, NULL, sdispls, sendtypes),
                                  side_typed(recvbuf, recvcounts, NULL, rdispls, recvtypes), comm));
}
PUBLIC_NAME(MPI_Neighbor_alltoallw);

int PMPI_Ineighbor_alltoallw(const void *sendbuf, const int sendcounts[], const MPI_Aint sdispls[],
                             const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
                             const MPI_Aint rdispls[], const MPI_Datatype recvtypes[],
                             MPI_Comm comm, MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call,
                          exchange(&call, side_typed(sendbuf, sendcounts, NULL, sdispls, sendtypes),
                                   side_typed(recvbuf, recvcounts, NULL, rdispls, recvtypes), comm),
                          request);
}
PUBLIC_NAME(MPI_Ineighbor_alltoallw);
