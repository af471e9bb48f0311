#include "comm/mpi/type_use.h"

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

void type_borrow_handle(struct datatype *type)
{
    datatype_hold(type)->handle_borrowers++;
}

void type_return_handle(struct rank *rank, struct datatype *type)
{
    type->handle_borrowers--;
    if (!type->is_permanent)
        retire_handle(rank, type);
    datatype_release(type);
}

static void return_schedules_handle(struct schedule *schedule)
{
    type_return_handle(schedule->rank, schedule->type);
}

void type_lend_handle(struct datatype *type, struct schedule *schedule)
{
    if (type->is_permanent)
        return;
    type_borrow_handle(type);
    schedule->type = type;
    schedule->at_end = return_schedules_handle;
}

MPI_Datatype type_share_handle(struct call *call, struct datatype *type)
{
    return type->is_permanent ? type->handle : type_give_handle(call, datatype_hold(type));
}

void type_free(struct call *call, struct datatype *type)
{
    if (!call_check(call, !type->is_permanent && type->handle_holders > 0, MPI_ERR_TYPE,
                    "it is predefined, or freed already") ||
        (type->handle_holders == 1 &&
         !attributes_delete_all(call, &type->attributes, type->handle)))
        return;
    type->handle_holders--;
    retire_handle(call->rank, type);
    datatype_release(type);
}

static bool check_room(struct call *call, const void *array, MPI_Count room, int needed)
{
    return call_check(call, needed == 0 || (array && room >= needed), MPI_ERR_ARG,
                      "an array is too short");
}

bool call_check_small_recipe(struct call *call, const struct datatype *type)
{
    return call_check(call, type->recipe.large_count == 0, MPI_ERR_TYPE,
                      "a large-count function has made it, so ask with the _c form");
}

void type_read_recipe(struct call *call, const struct datatype *type,
                      const struct recipe_room *room)
{
    const struct recipe *recipe = &type->recipe;

    if (!call_check(call, recipe->combiner != MPI_COMBINER_NAMED, MPI_ERR_TYPE,
                    "a predefined one has no contents") ||
        !check_room(call, room->integers, room->integer_room, recipe->integer_count) ||
        !check_room(call, room->addresses, room->address_room, recipe->address_count) ||
        !check_room(call, room->large, room->large_room, recipe->large_count) ||
        !check_room(call, room->types, room->type_room, recipe->type_count))
        return;
    for (int i = 0; i < recipe->integer_count; i++)
        room->integers[i] = recipe->integers[i];
    for (int i = 0; i < recipe->address_count; i++)
        room->addresses[i] = recipe->addresses[i];
    for (int i = 0; i < recipe->large_count; i++)
        room->large[i] = recipe->large[i];
    for (int i = 0; i < recipe->type_count; i++)
        room->types[i] = type_share_handle(call, recipe->types[i]);
}
