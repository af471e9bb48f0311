#include "comm/mpi/status.h"

static size_t size_in(const MPI_Status *status)
{
    return (size_t)((uint32_t)status->count_hi_and_cancelled >> 1) << 32 |
           (uint32_t)status->count_lo;
}

bool call_check_status(struct call *call, const MPI_Status *status)
{
    return call_check(call, status && status != MPI_STATUS_IGNORE, MPI_ERR_ARG,
                      "there is no status");
}

bool status_is_cancelled(const MPI_Status *status)
{
    return status->count_hi_and_cancelled & 1;
}

void status_set_cancelled(MPI_Status *status, bool is_cancelled)
{
    status->count_hi_and_cancelled = (status->count_hi_and_cancelled & ~1) | is_cancelled;
}

MPI_Count status_count_elements(const MPI_Status *status, const struct datatype *type)
{
    size_t whole = type->size ? size_in(status) / type->size : 0;

    return whole * type->size == size_in(status) ? (MPI_Count)whole : MPI_UNDEFINED;
}

MPI_Count status_count_basics(const MPI_Status *status, const struct datatype *type)
{
    size_t basics;

    return datatype_count_basics(type, size_in(status), &basics) ? (MPI_Count)basics
                                                                 : MPI_UNDEFINED;
}

void status_set_basics(struct call *call, MPI_Status *status, const struct datatype *type,
                       MPI_Count count)
{
    if (call_check(call, count >= 0, MPI_ERR_COUNT, "it is negative"))
        status_fill(status, &(struct outcome){.source = status->MPI_SOURCE,
                                              .tag = status->MPI_TAG,
                                              .size = datatype_measure_basics(type, (size_t)count),
                                              .is_cancelled = status_is_cancelled(status)});
}
