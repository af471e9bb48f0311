/* A collective's messages cannot be seen from here. What a rank gives to one is recorded as going
 * to all, except in the forms of Alltoall, whose pairs are known. */
#include "comm/record/wrapper.h"

#define UNWRAP(...) __VA_ARGS__

/* The blocking and the non-blocking form. */
#define WRAP_BOTH(blocking, immediate, parameters, arguments, counting)                            \
    WRAP(blocking, (UNWRAP parameters, MPI_Comm comm), (UNWRAP arguments, comm), counting);        \
    WRAP(immediate, (UNWRAP parameters, MPI_Comm comm, MPI_Request * request),                     \
         (UNWRAP arguments, comm, request), counting)

#define SENT const void *sendbuf, int sendcount, MPI_Datatype sendtype
#define SENT_V                                                                                     \
    const void *sendbuf, const int sendcounts[], const int sdispls[], MPI_Datatype sendtype
#define RECEIVED void *recvbuf, int recvcount, MPI_Datatype recvtype
#define RECEIVED_V void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype
#define REDUCED const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op

#define AS_SENT sendbuf, sendcount, sendtype
#define AS_SENT_V sendbuf, sendcounts, sdispls, sendtype
#define AS_RECEIVED recvbuf, recvcount, recvtype
#define AS_RECEIVED_V recvbuf, recvcounts, rdispls, recvtype
#define AS_REDUCED sendbuf, recvbuf, count, datatype, op

static int own_member(MPI_Comm communicator)
{
    int member;

    PMPI_Comm_rank(communicator, &member);
    return member;
}

static bool is_inter(MPI_Comm communicator)
{
    int answer;

    PMPI_Comm_test_inter(communicator, &answer);
    return answer;
}

static bool is_root(int root, MPI_Comm communicator)
{
    return is_inter(communicator) ? root == MPI_ROOT : root == own_member(communicator);
}

/* Whether the rank's data goes to another, which is the root. */
static bool sends_to(int root, MPI_Comm communicator)
{
    return root >= 0 && !is_root(root, communicator);
}

/* Over the own group, or over the other one of an intercommunicator. `counts` may be NULL. */
static long long add_counts(int count, const int *counts, MPI_Comm communicator, bool of_own_group)
{
    long long sum = 0;
    int size;

    (is_inter(communicator) && !of_own_group ? PMPI_Comm_remote_size : PMPI_Comm_size)(communicator,
                                                                                       &size);
    for (int member = 0; counts && member < size; member++)
        sum += counts[member];
    return counts ? sum : (long long)count * size;
}

WRAP(MPI_Barrier, (MPI_Comm comm), (comm), tally_collective(0, MPI_BYTE));
WRAP(MPI_Ibarrier, (MPI_Comm comm, MPI_Request *request), (comm, request),
     tally_collective(0, MPI_BYTE));

WRAP_BOTH(MPI_Bcast, MPI_Ibcast, (void *buffer, int count, MPI_Datatype datatype, int root),
          (buffer, count, datatype, root),
          tally_collective(is_root(root, comm) ? count : 0, datatype));

WRAP_BOTH(MPI_Gather, MPI_Igather, (SENT, RECEIVED, int root), (AS_SENT, AS_RECEIVED, root),
          tally_collective(sends_to(root, comm) ? sendcount : 0, sendtype));
WRAP_BOTH(MPI_Gatherv, MPI_Igatherv, (SENT, RECEIVED_V, int root), (AS_SENT, AS_RECEIVED_V, root),
          tally_collective(sends_to(root, comm) ? sendcount : 0, sendtype));
WRAP_BOTH(MPI_Scatter, MPI_Iscatter, (SENT, RECEIVED, int root), (AS_SENT, AS_RECEIVED, root),
          tally_collective(is_root(root, comm) ? add_counts(sendcount, NULL, comm, false) : 0,
                           sendtype));
WRAP_BOTH(MPI_Scatterv, MPI_Iscatterv, (SENT_V, RECEIVED, int root), (AS_SENT_V, AS_RECEIVED, root),
          tally_collective(is_root(root, comm) ? add_counts(0, sendcounts, comm, false) : 0,
                           sendtype));

WRAP_BOTH(MPI_Allgather, MPI_Iallgather, (SENT, RECEIVED), (AS_SENT, AS_RECEIVED),
          sendbuf == MPI_IN_PLACE ? tally_collective(recvcount, recvtype)
                                  : tally_collective(sendcount, sendtype));
WRAP_BOTH(MPI_Allgatherv, MPI_Iallgatherv, (SENT, RECEIVED_V), (AS_SENT, AS_RECEIVED_V),
          sendbuf == MPI_IN_PLACE ? tally_collective(recvcounts[own_member(comm)], recvtype)
                                  : tally_collective(sendcount, sendtype));

WRAP_BOTH(MPI_Alltoall, MPI_Ialltoall, (SENT, RECEIVED), (AS_SENT, AS_RECEIVED),
          sendbuf == MPI_IN_PLACE ? tally_exchange(recvcount, NULL, recvtype, NULL, comm)
                                  : tally_exchange(sendcount, NULL, sendtype, NULL, comm));
WRAP_BOTH(MPI_Alltoallv, MPI_Ialltoallv, (SENT_V, RECEIVED_V), (AS_SENT_V, AS_RECEIVED_V),
          sendbuf == MPI_IN_PLACE ? tally_exchange(0, recvcounts, recvtype, NULL, comm)
                                  : tally_exchange(0, sendcounts, sendtype, NULL, comm));
WRAP_BOTH(MPI_Alltoallw, MPI_Ialltoallw,
          (const void *sendbuf, const int sendcounts[], const int sdispls[],
           const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
           const int rdispls[], const MPI_Datatype recvtypes[]),
          (sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls, recvtypes),
          sendbuf == MPI_IN_PLACE ? tally_exchange(0, recvcounts, MPI_BYTE, recvtypes, comm)
                                  : tally_exchange(0, sendcounts, MPI_BYTE, sendtypes, comm));

WRAP_BOTH(MPI_Reduce, MPI_Ireduce, (REDUCED, int root), (AS_REDUCED, root),
          tally_collective(sends_to(root, comm) ? count : 0, datatype));
WRAP_BOTH(MPI_Allreduce, MPI_Iallreduce, (REDUCED), (AS_REDUCED),
          tally_collective(count, datatype));
WRAP_BOTH(MPI_Scan, MPI_Iscan, (REDUCED), (AS_REDUCED), tally_collective(count, datatype));
WRAP_BOTH(MPI_Exscan, MPI_Iexscan, (REDUCED), (AS_REDUCED), tally_collective(count, datatype));
WRAP_BOTH(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, (REDUCED), (AS_REDUCED),
          tally_collective(add_counts(count, NULL, comm, true), datatype));
WRAP_BOTH(MPI_Reduce_scatter, MPI_Ireduce_scatter,
          (const void *sendbuf, void *recvbuf, const int recvcounts[], MPI_Datatype datatype,
           MPI_Op op),
          (sendbuf, recvbuf, recvcounts, datatype, op),
          tally_collective(add_counts(0, recvcounts, comm, true), datatype));
