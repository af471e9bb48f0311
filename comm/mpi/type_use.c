/* A datatype's life, and the questions about it. */
#include "comm/mpi/objects.h"

#include <limits.h>

MPI_Datatype type_give_handle(struct call *call, struct datatype *type)
{
    if (type->handle_holders++ + type->handle_borrowers == 0)
        type->handle = call_add_handle(call, &call->rank->types, HANDLE_TYPE, type);
    return type->handle;
}

static void retire_handle(struct rank *rank, const struct datatype *type)
{
    if (type->handle_holders + type->handle_borrowers == 0)
        table_remove(&rank->types, handle_index(HANDLE_TYPE, type->handle));
}

static void return_handle(struct schedule *schedule)
{
    struct datatype *type = schedule->type;

    type->handle_borrowers--;
    retire_handle(schedule->rank, type);
    datatype_release(type);
}

void type_lend_handle(struct datatype *type, struct schedule *schedule)
{
    if (type->is_permanent)
        return;
    type->handle_borrowers++;
    schedule->type = datatype_hold(type);
    schedule->at_end = return_handle;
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
        !call_check(&call, !type->is_permanent && type->handle_holders > 0, MPI_ERR_TYPE,
                    "it is predefined, or freed already") ||
        (type->handle_holders == 1 && !attributes_delete_all(&call, &type->attributes, *datatype)))
        return call.result;
    type->handle_holders--;
    retire_handle(call.rank, type);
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
        !call_check(&call, type->recipe.combiner != MPI_COMBINER_NAMED, MPI_ERR_TYPE,
                    "a predefined one has no contents"))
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
    for (int i = 0; i < recipe->type_count; i++)
        datatypes[i] = recipe->types[i]->is_permanent
                           ? recipe->types[i]->handle
                           : type_give_handle(&call, datatype_hold(recipe->types[i]));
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

int PMPI_Type_set_name(MPI_Datatype datatype, const char *type_name)
{
    struct call call = CALL_BEGIN();
    struct datatype *type;

    return call_find_type(&call, datatype, &type) ? name_set(&call, &type->name, type_name)
                                                  : call.result;
}
PUBLIC_NAME(MPI_Type_set_name);

int PMPI_Type_get_name(MPI_Datatype datatype, char *type_name, int *resultlen)
{
    struct call call = CALL_BEGIN();
    struct datatype *type;

    return call_find_type(&call, datatype, &type)
               ? name_get(&call, type->name, type_name, resultlen)
               : call.result;
}
PUBLIC_NAME(MPI_Type_get_name);
