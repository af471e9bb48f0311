#include "comm/mpi/partitions.h"

#include "comm/core/partitioned.h"

bool call_find_partitioned_data(struct call *call, const void *buffer, int partition_count,
                                MPI_Count count, MPI_Datatype type, struct data *data)
{
    MPI_Count total;

    return call_check(call, partition_count >= 0, MPI_ERR_ARG,
                      "the number of partitions is negative") &&
           call_check_count(call, count) &&
           call_check(call, !__builtin_mul_overflow(partition_count, count, &total), MPI_ERR_COUNT,
                      "the data would not fit the address space") &&
           call_find_data(call, buffer, total, type, data);
}

bool call_find_partitioned(struct call *call, MPI_Request handle, bool sends,
                           struct request **request)
{
    struct request *found = *request = handle_request(call->rank, handle);

    call->communicator = found ? found->communicator : NULL;
    return call_check(call,
                      found && found->kind == REQUEST_PARTITIONED &&
                          partitioned_is_send(found) == sends,
                      MPI_ERR_REQUEST,
                      sends ? "it is no partitioned send" : "it is no partitioned receive") &&
           call_check(call, !sends || found->stage != STAGE_INACTIVE, MPI_ERR_REQUEST,
                      "it is not started");
}

void partitions_prepare(struct call *call, bool sends, const struct data *data, int partition_count,
                        const struct address *address, MPI_Request *handle)
{
    if (!call_check(call, address->key.source != MPI_ANY_SOURCE, MPI_ERR_RANK,
                    "it cannot be MPI_ANY_SOURCE here") ||
        !call_check(call, address->key.tag != MPI_ANY_TAG, MPI_ERR_TAG,
                    "it cannot be MPI_ANY_TAG here"))
        return;

    struct request *request = call_make_request(call, REQUEST_PARTITIONED, data, address);
    request->is_persistent = true;
    partitioned_prepare(request, sends, partition_count);
    *handle = handle_make(HANDLE_REQUEST, request->index);
}

static bool check_partition(struct call *call, const struct request *request, int partition)
{
    return call_check(call, partition >= 0 && partition < partitioned_count(request), MPI_ERR_ARG,
                      "the request has no such partition");
}

void partitions_release_range(struct call *call, struct request *request, int low, int high)
{
    if (!check_partition(call, request, low) || !check_partition(call, request, high) ||
        !call_check(call, low <= high, MPI_ERR_ARG, "the range ends before it begins"))
        return;
    for (int partition = low; partition <= high && !call->result; partition++)
        call_check(call, partitioned_release(request, partition), MPI_ERR_ARG,
                   "the partition is ready already");
}

void partitions_release_list(struct call *call, struct request *request, int length,
                             const int *partitions)
{
    for (int i = 0; i < length && !call->result; i++)
        partitions_release_range(call, request, partitions[i], partitions[i]);
}

bool partitions_test(struct call *call, struct request *request, int partition)
{
    if (!request || !check_partition(call, request, partition) ||
        request->stage == STAGE_INACTIVE || partitioned_has_arrived(request, partition))
        return true;
    progress_wait(call->rank, WAIT_NOT_AT_ALL);
    return request->stage == STAGE_INACTIVE || partitioned_has_arrived(request, partition);
}
