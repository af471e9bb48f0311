/* Reductions. Each helper checks the arguments and returns the schedule, or NULL. */
#include "comm/mpi/blocks.h"
#include "comm/mpi/objects.h"

#include <stdlib.h>

struct reduction {
    const void *sent;
    void *received;
    int count;
    MPI_Datatype type;
    MPI_Op operation;
};

/* For entry points whose parameters have the standard's names. */
#define OF(count) (&(struct reduction){sendbuf, recvbuf, count, datatype, op})

/* Either data may be NULL, where this rank has none. */
static struct schedule *prepare(struct call *call, const struct reduction *arguments,
                                struct data *input, struct data *output)
{
    bool is_in_place = output && call_is_in_place(call, arguments->sent);
    struct operation operation;
    struct datatype *type;

    if (!call_find_type(call, arguments->type, &type) ||
        !call_find_operation(call, arguments->operation, type, &operation) ||
        (output &&
         !call_find_data(call, arguments->received, arguments->count, arguments->type, output)) ||
        (input && !call_find_data(call, is_in_place ? arguments->received : arguments->sent,
                                  arguments->count, arguments->type, input)))
        return NULL;

    struct schedule *schedule = call_schedule(call);
    schedule->operation = operation;
    if (operation.function)
        type_lend_handle(type, schedule);
    return schedule;
}

static struct schedule *reduce(struct call *call, const struct reduction *arguments, int root,
                               MPI_Comm comm)
{
    struct data input = {0};
    struct data output = {0};
    struct role role;

    if (!call_find_role(call, comm, root, &role))
        return NULL;
    if (root == MPI_PROC_NULL)
        return call_schedule(call);

    struct schedule *schedule =
        prepare(call, arguments, role.takes_part ? &input : NULL, role.is_root ? &output : NULL);
    if (schedule)
        collective_reduce(schedule, root, input, output);
    return schedule;
}

static struct schedule *allreduce(struct call *call, const struct reduction *arguments,
                                  MPI_Comm comm)
{
    struct data input;
    struct data output;
    struct schedule *schedule =
        call_find_communicator(call, comm) ? prepare(call, arguments, &input, &output) : NULL;

    if (schedule)
        collective_allreduce(schedule, input, output);
    return schedule;
}

/* The first member of an exclusive scan gets nothing, and needs no buffer for it. */
static struct schedule *scan(struct call *call, bool is_inclusive,
                             const struct reduction *arguments, MPI_Comm comm)
{
    struct data input;
    struct data output = {0};

    if (!call_find_intracommunicator(call, comm))
        return NULL;

    bool has_output =
        is_inclusive || call->communicator->group->own > 0 || arguments->sent == MPI_IN_PLACE;
    struct schedule *schedule = prepare(call, arguments, &input, has_output ? &output : NULL);
    if (schedule)
        collective_scan(schedule, is_inclusive, input, output);
    return schedule;
}

/* Where each member's share starts, in bytes, and where the last ends; or NULL. */
static size_t *find_starts(struct call *call, const int *counts, int count,
                           const struct datatype *type)
{
    int size = call->communicator->group->size;
    size_t *starts = process_allocate(call->rank->process, ((size_t)size + 1) * sizeof *starts);

    starts[0] = 0;
    for (int member = 0; member < size; member++) {
        if (!call_check_count(call, counts ? counts[member] : count)) {
            free(starts);
            return NULL;
        }
        starts[member + 1] =
            starts[member] + (size_t)(counts ? counts[member] : count) * type->size;
    }
    return starts;
}

/* Without counts, each share has that of the arguments. */
static struct schedule *reduce_scatter(struct call *call, struct reduction *arguments,
                                       const int *counts, MPI_Comm comm)
{
    struct datatype *type;
    struct data output;

    if (!call_find_communicator(call, comm) || !call_find_type(call, arguments->type, &type))
        return NULL;

    const struct group *group = call->communicator->group;
    const void *sent =
        call_is_in_place(call, arguments->sent) ? arguments->received : arguments->sent;
    size_t *starts = find_starts(call, counts, arguments->count, type);
    struct schedule *schedule = NULL;
    struct data first;
    arguments->count = counts ? counts[group->own] : arguments->count;
    if (starts && call_find_data(call, sent, starts[group->size] > 0, arguments->type, &first))
        schedule = prepare(call, arguments, NULL, &output);
    if (schedule)
        collective_reduce_scatter(schedule, data_part(&first, 0, starts[group->size]), starts,
                                  output);
    free(starts);
    return schedule;
}

int PMPI_Reduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                int root, MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call, reduce(&call, OF(count), root, comm));
}
PUBLIC_NAME(MPI_Reduce);

int PMPI_Ireduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                 int root, MPI_Comm comm, MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call, reduce(&call, OF(count), root, comm), request);
}
PUBLIC_NAME(MPI_Ireduce);

int PMPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                   MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call, allreduce(&call, OF(count), comm));
}
PUBLIC_NAME(MPI_Allreduce);

int PMPI_Iallreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                    MPI_Comm comm, MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call, allreduce(&call, OF(count), comm), request);
}
PUBLIC_NAME(MPI_Iallreduce);

int PMPI_Scan(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
              MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call, scan(&call, true, OF(count), comm));
}
PUBLIC_NAME(MPI_Scan);

int PMPI_Iscan(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
               MPI_Comm comm, MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call, scan(&call, true, OF(count), comm), request);
}
PUBLIC_NAME(MPI_Iscan);

int PMPI_Exscan(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call, scan(&call, false, OF(count), comm));
}
PUBLIC_NAME(MPI_Exscan);

int PMPI_Iexscan(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                 MPI_Comm comm, MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call, scan(&call, false, OF(count), comm), request);
}
PUBLIC_NAME(MPI_Iexscan);

int PMPI_Reduce_scatter_block(const void *sendbuf, void *recvbuf, int recvcount,
                              MPI_Datatype datatype, MPI_Op op, MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call, reduce_scatter(&call, OF(recvcount), NULL, comm));
}
PUBLIC_NAME(MPI_Reduce_scatter_block);

int PMPI_Ireduce_scatter_block(const void *sendbuf, void *recvbuf, int recvcount,
                               MPI_Datatype datatype, MPI_Op op, MPI_Comm comm,
                               MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call, reduce_scatter(&call, OF(recvcount), NULL, comm), request);
}
PUBLIC_NAME(MPI_Ireduce_scatter_block);

int PMPI_Reduce_scatter(const void *sendbuf, void *recvbuf, const int recvcounts[],
                        MPI_Datatype datatype, MPI_Op op, MPI_Comm comm)
{
    struct call call = CALL_BEGIN();

    return call_complete(&call, reduce_scatter(&call, OF(-1), recvcounts, comm));
}
PUBLIC_NAME(MPI_Reduce_scatter);

int PMPI_Ireduce_scatter(const void *sendbuf, void *recvbuf, const int recvcounts[],
                         MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Request *request)
{
    struct call call = CALL_BEGIN();

    return call_hand_over(&call, reduce_scatter(&call, OF(-1), recvcounts, comm), request);
}
PUBLIC_NAME(MPI_Ireduce_scatter);
