#include "comm/mpi/blocks.h"

_Static_assert(MPI_ROOT == ROOT_IS_HERE && MPI_PROC_NULL == ROOT_IS_ANOTHER,
               "roots go to the collectives as they are");

/* The type of an empty block does not matter, and programs leave it null. */
static bool find_block(struct call *call, const struct side *side, int member, struct data *block)
{
    bool is_typed = side->form == SIDE_TYPED;
    MPI_Datatype handle = is_typed ? side->types[member] : side->type;
    ptrdiff_t displacement = numbers_at(side->displacements, member);
    MPI_Count count = numbers_at(side->counts, member);
    struct datatype *type;

    *block = (struct data){0};
    if (count == 0)
        return true;
    return call_find_type(call, handle, &type) &&
           call_check(call, side->buffer != MPI_IN_PLACE, MPI_ERR_BUFFER,
                      "it cannot be MPI_IN_PLACE here") &&
           call_find_data(
               call,
               address_add(side->buffer, is_typed ? displacement : displacement * type->extent),
               count, handle, block);
}

bool call_find_each_block(struct call *call, const struct side *side, int count,
                          struct blocks *blocks)
{
    if (!call_check_array(call, side->counts.values, count) ||
        !call_check_array(call, side->displacements.values, count) ||
        (side->form == SIDE_TYPED && !call_check_array(call, side->types, count)))
        return false;
    blocks->each = process_allocate(call->rank->process, (size_t)count * sizeof *blocks->each);
    for (int member = 0; member < count; member++)
        if (!find_block(call, side, member, &blocks->each[member]))
            return false;
    return true;
}

bool call_find_role(struct call *call, int root, struct role *role)
{
    const struct group *partners = call->communicator->partners;
    bool is_inter = communicator_is_inter(call->communicator);

    *role = (struct role){root, root == (is_inter ? MPI_ROOT : partners->own), root >= 0};
    return call_check(call,
                      (root >= 0 && root < partners->size) ||
                          (is_inter && (root == MPI_ROOT || root == MPI_PROC_NULL)),
                      MPI_ERR_ROOT, "it is not in the communicator");
}

void call_count_block(struct call *call, struct schedule *schedule, int member, size_t size)
{
    int world_rank = member >= 0 ? group_world_rank(call->communicator->partners, member) : -1;

    if (world_rank < 0 || world_rank == call->rank->world_rank || size == 0)
        return;
    if (schedule)
        schedule_count_block(schedule, world_rank, size);
    else
        counter_add(&rank_peer(call->rank, world_rank)->exchanged, size);
}
