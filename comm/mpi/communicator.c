/* Communicators, and the collectives on them. */
#include "comm/coll/schedule.h"
#include "comm/mpi/entry.h"

int PMPI_Comm_rank(MPI_Comm comm, int *rank)
{
    struct call call = CALL_BEGIN();

    if (call_find_communicator(&call, comm) && call_check_pointer(&call, rank))
        *rank = call.communicator->rank;
    return call.result;
}
PUBLIC_NAME(MPI_Comm_rank);

int PMPI_Comm_size(MPI_Comm comm, int *size)
{
    struct call call = CALL_BEGIN();

    if (call_find_communicator(&call, comm) && call_check_pointer(&call, size))
        *size = call.communicator->size;
    return call.result;
}
PUBLIC_NAME(MPI_Comm_size);

int PMPI_Barrier(MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    if (!call_find_communicator(&call, comm))
        return call.result;
    return call_finish(&call, barrier_start(call.rank, call.communicator), MPI_STATUS_IGNORE);
}
PUBLIC_NAME(MPI_Barrier);

int PMPI_Ibarrier(MPI_Comm comm, MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    if (call_find_communicator(&call, comm) && call_check_pointer(&call, request))
        *request = handle_make(HANDLE_REQUEST, barrier_start(call.rank, call.communicator)->index);
    return call.result;
}
PUBLIC_NAME(MPI_Ibarrier);
