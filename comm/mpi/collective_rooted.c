/* Barrier, and the collectives that move data to or from a root. Each helper checks the arguments
 * and returns the schedule, or NULL. */
#include "comm/mpi/blocks.h"

#include <stdlib.h>

static struct schedule *barrier(struct call *call, MPI_Comm comm)
{
    if (!call_find_communicator(call, comm))
        return NULL;

    struct schedule *schedule = call_schedule(call);
    barrier_among(schedule, call->communicator->everyone);
    return schedule;
}

static struct schedule *broadcast(struct call *call, struct side side, int root, MPI_Comm comm)
{
    struct data data = {0};
    struct role role;

    if (!call_find_role(call, comm, root, &role) ||
        (root != MPI_PROC_NULL && !call_find_data(call, side.buffer, side.count, side.type, &data)))
        return NULL;

    struct schedule *schedule = call_schedule(call);
    collective_broadcast(schedule, root, data);
    return schedule;
}

static bool find_own(struct call *call, const struct side *side, struct role role,
                     const struct blocks *all, struct data *own)
{
    if (role.is_root && call_is_in_place(call, side->buffer)) {
        *own = blocks_at(all, call->communicator->group->own);
        return true;
    }
    return !role.takes_part || call_find_data(call, side->buffer, side->count, side->type, own);
}

static struct schedule *move(struct call *call, bool gathers, struct side own_side,
                             struct side root_side, int root, MPI_Comm comm)
{
    struct schedule *schedule = NULL;
    struct blocks all = {0};
    struct data own = {0};
    struct role role;

    if (call_find_role(call, comm, root, &role) &&
        call_find_blocks(call, &root_side, role.is_root ? call->communicator->partners->size : 0,
                         &all) &&
        find_own(call, &own_side, role, &all, &own)) {
        schedule = call_schedule(call);
        if (gathers)
            collective_gather(schedule, root, own, &all);
        else
            collective_scatter(schedule, root, &all, own);
    }
    free(all.each);
    return schedule;
}

static struct schedule *gather(struct call *call, struct side sent, struct side received, int root,
                               MPI_Comm comm)
{
    return move(call, true, sent, received, root, comm);
}

static struct schedule *scatter(struct call *call, struct side sent, struct side received, int root,
                                MPI_Comm comm)
{
    return move(call, false, received, sent, root, comm);
}

int PMPI_Barrier(MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call, barrier(&call, comm));
}
PUBLIC_NAME(MPI_Barrier);

int PMPI_Ibarrier(MPI_Comm comm, MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call, barrier(&call, comm), request);
}
PUBLIC_NAME(MPI_Ibarrier);

int PMPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call, broadcast(&call, side_single(buffer, count, datatype), root, comm));
}
PUBLIC_NAME(MPI_Bcast);

int PMPI_Ibcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm,
                MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call, broadcast(&call, side_single(buffer, count, datatype), root, comm),
                          request);
}
PUBLIC_NAME(MPI_Ibcast);

int PMPI_Gather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call, gather(&call, side_single(sendbuf, sendcount, sendtype),
                                       side_regular(recvbuf, recvcount, recvtype), root, comm));
}
PUBLIC_NAME(MPI_Gather);

int PMPI_Igather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                 int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm,
                 MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call,
                          gather(&call, side_single(sendbuf, sendcount, sendtype),
                                 side_regular(recvbuf, recvcount, recvtype), root, comm),
                          request);
}
PUBLIC_NAME(MPI_Igather);

int PMPI_Gatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                 const int recvcounts[], const int displs[], MPI_Datatype recvtype, int root,
                 MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call,
                         gather(&call, side_single(sendbuf, sendcount, sendtype),
                                side_varying(recvbuf, recvcounts, displs, recvtype), root, comm));
}
PUBLIC_NAME(MPI_Gatherv);

int PMPI_Igatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  const int recvcounts[], const int displs[], MPI_Datatype recvtype, int root,
                  MPI_Comm comm, MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call,
                          gather(&call, side_single(sendbuf, sendcount, sendtype),
                                 side_varying(recvbuf, recvcounts, displs, recvtype), root, comm),
                          request);
}
PUBLIC_NAME(MPI_Igatherv);

int PMPI_Scatter(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                 int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call, scatter(&call, side_regular(sendbuf, sendcount, sendtype),
                                        side_single(recvbuf, recvcount, recvtype), root, comm));
}
PUBLIC_NAME(MPI_Scatter);

int PMPI_Iscatter(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm,
                  MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call,
                          scatter(&call, side_regular(sendbuf, sendcount, sendtype),
                                  side_single(recvbuf, recvcount, recvtype), root, comm),
                          request);
}
PUBLIC_NAME(MPI_Iscatter);

int PMPI_Scatterv(const void *sendbuf, const int sendcounts[], const int displs[],
                  MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype,
                  int root, MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call, scatter(&call, side_varying(sendbuf, sendcounts, displs, sendtype),
                                        side_single(recvbuf, recvcount, recvtype), root, comm));
}
PUBLIC_NAME(MPI_Scatterv);

int PMPI_Iscatterv(const void *sendbuf, const int sendcounts[], const int displs[],
                   MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype,
                   int root, MPI_Comm comm, MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call,
                          scatter(&call, side_varying(sendbuf, sendcounts, displs, sendtype),
                                  side_single(recvbuf, recvcount, recvtype), root, comm),
                          request);
}
PUBLIC_NAME(MPI_Iscatterv);
