/* A datatype's life, the questions about it, and packing by hand. */
#include "comm/mpi/entry.h"

#include <limits.h>

bool type_give_handle(struct call *call, struct datatype *type, MPI_Datatype *handle)
{
    uint32_t index;

    if (type->handle_holders == 0) {
        if (!call_check(call, table_add(&call->rank->types, type, &index), MPI_ERR_NO_MEM,
                        "there are too many datatypes"))
            return false;
        type->handle = handle_make(HANDLE_TYPE, index);
    }
    type->handle_holders++;
    *handle = type->handle;
    return true;
}

static bool is_predefined(const struct datatype *type)
{
    return type->recipe.combiner == MPI_COMBINER_NAMED;
}

int PMPI_Type_commit(MPI_Datatype *datatype)
{
    struct call call = CALL_BEGIN();
    struct datatype *type;

    if (call_check_pointer(&call, datatype) && call_find_type(&call, *datatype, &type))
        type->is_committed = true;
    return call.result;
}
PUBLIC_NAME(MPI_Type_commit);

int PMPI_Type_free(MPI_Datatype *datatype)
{
    struct call call = CALL_BEGIN();
    struct datatype *type;

    if (!call_check_pointer(&call, datatype) || !call_find_type(&call, *datatype, &type) ||
        !call_check(&call, !is_predefined(type), MPI_ERR_TYPE, "a predefined one cannot be freed"))
        return call.result;
    if (--type->handle_holders == 0)
        table_remove(&call.rank->types, handle_index(HANDLE_TYPE, *datatype));
    datatype_release(type);
    *datatype = MPI_DATATYPE_NULL;
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Type_free);

int PMPI_Type_size_x(MPI_Datatype datatype, MPI_Count *size)
{
    struct call call = CALL_BEGIN();
    struct datatype *type;

    if (call_find_type(&call, datatype, &type) && call_check_pointer(&call, size))
        *size = (MPI_Count)type->size;
    return call.result;
}
PUBLIC_NAME(MPI_Type_size_x);

int PMPI_Type_size(MPI_Datatype datatype, int *size)
{
    struct call call = CALL_BEGIN();
    struct datatype *type;

    if (call_find_type(&call, datatype, &type) && call_check_pointer(&call, size))
        *size = type->size <= INT_MAX ? (int)type->size : MPI_UNDEFINED;
    return call.result;
}
PUBLIC_NAME(MPI_Type_size);

static int get_extent(struct call call, MPI_Datatype handle, bool of_data, long *lower_bound,
                      long *extent)
{
    struct datatype *type;

    if (call_find_type(&call, handle, &type) && call_check_pointer(&call, lower_bound) &&
        call_check_pointer(&call, extent)) {
        *lower_bound = of_data ? type->true_lower_bound : type->lower_bound;
        *extent = of_data ? type->true_extent : type->extent;
    }
    return call.result;
}

int PMPI_Type_get_extent(MPI_Datatype datatype, MPI_Aint *lb, MPI_Aint *extent)
{
    return get_extent(CALL_BEGIN(), datatype, false, lb, extent);
}
PUBLIC_NAME(MPI_Type_get_extent);

int PMPI_Type_get_extent_x(MPI_Datatype datatype, MPI_Count *lb, MPI_Count *extent)
{
    return get_extent(CALL_BEGIN(), datatype, false, lb, extent);
}
PUBLIC_NAME(MPI_Type_get_extent_x);

int PMPI_Type_get_true_extent(MPI_Datatype datatype, MPI_Aint *lb, MPI_Aint *extent)
{
    return get_extent(CALL_BEGIN(), datatype, true, lb, extent);
}
PUBLIC_NAME(MPI_Type_get_true_extent);

int PMPI_Type_get_true_extent_x(MPI_Datatype datatype, MPI_Count *lb, MPI_Count *extent)
{
    return get_extent(CALL_BEGIN(), datatype, true, lb, extent);
}
PUBLIC_NAME(MPI_Type_get_true_extent_x);

int PMPI_Type_get_envelope(MPI_Datatype datatype, int *num_integers, int *num_addresses,
                           int *num_datatypes, int *combiner)
{
    struct call call = CALL_BEGIN();
    struct datatype *type;

    if (call_find_type(&call, datatype, &type) &&
        call_check(&call, num_integers && num_addresses && num_datatypes && combiner, MPI_ERR_ARG,
                   "a pointer is null")) {
        *num_integers = type->recipe.integer_count;
        *num_addresses = type->recipe.address_count;
        *num_datatypes = type->recipe.type_count;
        *combiner = type->recipe.combiner;
    }
    return call.result;
}
PUBLIC_NAME(MPI_Type_get_envelope);

static bool check_room(struct call *call, const void *array, int room, int needed)
{
    return call_check(call, needed == 0 || (array && room >= needed), MPI_ERR_ARG,
                      "an array is too short");
}

int PMPI_Type_get_contents(MPI_Datatype datatype, int max_integers, int max_addresses,
                           int max_datatypes, int integers[], MPI_Aint addresses[],
                           MPI_Datatype datatypes[])
{
    struct call call = CALL_BEGIN();
    struct datatype *type;

    if (!call_find_type(&call, datatype, &type) ||
        !call_check(&call, !is_predefined(type), MPI_ERR_TYPE, "a predefined one has no contents"))
        return call.result;

    const struct recipe *recipe = &type->recipe;
    if (!check_room(&call, integers, max_integers, recipe->integer_count) ||
        !check_room(&call, addresses, max_addresses, recipe->address_count) ||
        !check_room(&call, datatypes, max_datatypes, recipe->type_count))
        return call.result;
    for (int i = 0; i < recipe->integer_count; i++)
        integers[i] = recipe->integers[i];
    for (int i = 0; i < recipe->address_count; i++)
        addresses[i] = recipe->addresses[i];
    for (int i = 0; i < recipe->type_count; i++) {
        if (is_predefined(recipe->types[i]))
            datatypes[i] = recipe->types[i]->handle;
        else if (type_give_handle(&call, recipe->types[i], &datatypes[i]))
            datatype_hold(recipe->types[i]);
    }
    return call.result;
}
PUBLIC_NAME(MPI_Type_get_contents);

int PMPI_Get_address(const void *location, MPI_Aint *address)
{
    struct call call = CALL_BEGIN();

    if (call_check_pointer(&call, address))
        *address = (MPI_Aint)location;
    return call.result;
}
PUBLIC_NAME(MPI_Get_address);

MPI_Aint PMPI_Aint_add(MPI_Aint base, MPI_Aint disp)
{
    return (MPI_Aint)((uintptr_t)base + (uintptr_t)disp);
}
PUBLIC_NAME(MPI_Aint_add);

MPI_Aint PMPI_Aint_diff(MPI_Aint addr1, MPI_Aint addr2)
{
    return (MPI_Aint)((uintptr_t)addr1 - (uintptr_t)addr2);
}
PUBLIC_NAME(MPI_Aint_diff);

/* Checks that `size` bytes from `*position` lie within the packed buffer. */
static bool check_packed(struct call *call, const void *packed, int packed_size,
                         const int *position, size_t size)
{
    return call_check_pointer(call, position) &&
           call_check(call, *position >= 0 && *position <= packed_size, MPI_ERR_ARG,
                      "the position is outside the buffer") &&
           call_check(call, size <= (size_t)(packed_size - *position), MPI_ERR_TRUNCATE,
                      "the packed buffer is too short") &&
           call_check(call, packed || size == 0, MPI_ERR_BUFFER, "it is null");
}

int PMPI_Pack(const void *inbuf, int incount, MPI_Datatype datatype, void *outbuf, int outsize,
              int *position, MPI_Comm comm)
{
    struct call call = CALL_BEGIN();
    struct data data;

    if (call_find_communicator(&call, comm) &&
        call_find_data(&call, inbuf, incount, datatype, &data) &&
        check_packed(&call, outbuf, outsize, position, data.size) && data.size > 0) {
        data_read(&data, 0, data.size, (char *)outbuf + *position);
        *position += (int)data.size;
    }
    return call.result;
}
PUBLIC_NAME(MPI_Pack);

int PMPI_Unpack(const void *inbuf, int insize, int *position, void *outbuf, int outcount,
                MPI_Datatype datatype, MPI_Comm comm)
{
    struct call call = CALL_BEGIN();
    struct data data;

    if (call_find_communicator(&call, comm) &&
        call_find_data(&call, outbuf, outcount, datatype, &data) &&
        check_packed(&call, inbuf, insize, position, data.size) && data.size > 0) {
        data_write(&data, 0, data.size, (const char *)inbuf + *position);
        *position += (int)data.size;
    }
    return call.result;
}
PUBLIC_NAME(MPI_Unpack);

int PMPI_Pack_size(int incount, MPI_Datatype datatype, MPI_Comm comm, int *size)
{
    struct call call = CALL_BEGIN();
    struct datatype *type;

    if (call_find_communicator(&call, comm) && call_check_count(&call, incount) &&
        call_find_type(&call, datatype, &type) && call_check_pointer(&call, size) &&
        __builtin_mul_overflow(type->size, incount, size))
        *size = MPI_UNDEFINED;
    return call.result;
}
PUBLIC_NAME(MPI_Pack_size);
