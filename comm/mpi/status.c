#include "comm/mpi/entry.h"

#include <limits.h>

static size_t size_in(const MPI_Status *status)
{
    return (size_t)((uint32_t)status->count_hi_and_cancelled >> 1) << 32 |
           (uint32_t)status->count_lo;
}

static bool check_status(struct call *call, const MPI_Status *status, const void *result)
{
    return call_check(call, status && status != MPI_STATUS_IGNORE, MPI_ERR_ARG,
                      "there is no status") &&
           call_check_pointer(call, result);
}

int PMPI_Test_cancelled(const MPI_Status *status, int *flag)
{
    struct call call = CALL_BEGIN();

    if (check_status(&call, status, flag))
        *flag = status->count_hi_and_cancelled & 1;
    return call.result;
}
PUBLIC_NAME(MPI_Test_cancelled);

int PMPI_Get_count(const MPI_Status *status, MPI_Datatype datatype, int *count)
{
    struct call call = CALL_BEGIN();
    struct datatype *type;

    if (!check_status(&call, status, count) || !call_find_type(&call, datatype, &type))
        return call.result;

    size_t size = size_in(status);
    size_t whole = type->size ? size / type->size : 0;
    *count = whole * type->size == size && whole <= INT_MAX ? (int)whole : MPI_UNDEFINED;
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Get_count);

int PMPI_Get_elements_x(const MPI_Status *status, MPI_Datatype datatype, MPI_Count *count)
{
    struct call call = CALL_BEGIN();
    struct datatype *type;
    size_t basics;

    if (check_status(&call, status, count) && call_find_type(&call, datatype, &type))
        *count = datatype_count_basics(type, size_in(status), &basics) ? (MPI_Count)basics
                                                                       : MPI_UNDEFINED;
    return call.result;
}
PUBLIC_NAME(MPI_Get_elements_x);

int PMPI_Get_elements(const MPI_Status *status, MPI_Datatype datatype, int *count)
{
    MPI_Count wide = 0;
    int result = PMPI_Get_elements_x(status, datatype, count ? &wide : NULL);

    if (result == MPI_SUCCESS && count)
        *count = wide <= INT_MAX ? (int)wide : MPI_UNDEFINED;
    return result;
}
PUBLIC_NAME(MPI_Get_elements);

int PMPI_Status_set_cancelled(MPI_Status *status, int flag)
{
    struct call call = CALL_BEGIN();

    if (check_status(&call, status, status))
        status->count_hi_and_cancelled = (status->count_hi_and_cancelled & ~1) | (flag != 0);
    return call.result;
}
PUBLIC_NAME(MPI_Status_set_cancelled);

int PMPI_Status_set_elements_x(MPI_Status *status, MPI_Datatype datatype, MPI_Count count)
{
    struct call call = CALL_BEGIN();
    struct datatype *type;

    if (check_status(&call, status, status) && call_find_type(&call, datatype, &type) &&
        call_check(&call, count >= 0, MPI_ERR_COUNT, "it is negative"))
        status_fill(status, &(struct outcome){.source = status->MPI_SOURCE,
                                              .tag = status->MPI_TAG,
                                              .size = datatype_measure_basics(type, (size_t)count),
                                              .is_cancelled = status->count_hi_and_cancelled & 1});
    return call.result;
}
PUBLIC_NAME(MPI_Status_set_elements_x);

int PMPI_Status_set_elements(MPI_Status *status, MPI_Datatype datatype, int count)
{
    return PMPI_Status_set_elements_x(status, datatype, count);
}
PUBLIC_NAME(MPI_Status_set_elements);

/* Fortran's status is the same five integers. */
int PMPI_Status_c2f(const MPI_Status *c_status, MPI_Fint *f_status)
{
    struct call call = CALL_BEGIN();

    if (check_status(&call, c_status, f_status))
        memcpy(f_status, c_status, sizeof *c_status);
    return call.result;
}
PUBLIC_NAME(MPI_Status_c2f);

int PMPI_Status_f2c(const MPI_Fint *f_status, MPI_Status *c_status)
{
    struct call call = CALL_BEGIN();

    if (check_status(&call, c_status, f_status))
        memcpy(c_status, f_status, sizeof *c_status);
    return call.result;
}
PUBLIC_NAME(MPI_Status_f2c);
