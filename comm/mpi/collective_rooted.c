#include "comm/mpi/collective_rooted.h"

#include <stdlib.h>

struct schedule *start_barrier(struct call *call)
{
    struct board *board = call_take_board(call, 0);

    if (board) {
        board_barrier(board);
        return NULL;
    }

    struct schedule *schedule = call_schedule(call);
    barrier_among(schedule, call->communicator->everyone);
    return schedule;
}

struct schedule *start_broadcast(struct call *call, struct side side, struct role role)
{
    struct data data = {0};

    if (role.root != MPI_PROC_NULL &&
        !call_find_data(call, side.buffer, side.count, side.type, &data))
        return NULL;

    struct board *board = call_take_board(call, data.size);
    struct schedule *schedule = board ? NULL : call_schedule(call);
    data_hold(&data);
    if (board)
        board_broadcast(board, role.root, data);
    else
        collective_broadcast(schedule, role.root, data);
    data_release(&data);
    return schedule;
}

static bool find_own(struct call *call, const struct side *side, struct role role,
                     const struct blocks *all, struct data *own)
{
    if (role.is_root && call_is_in_place(call, side->buffer)) {
        *own = blocks_at(all, call->communicator->group->own);
        return true;
    }
    return !role.takes_part || (call_find_data(call, side->buffer, side->count, side->type, own) &&
                                (!role.is_root || call_check_own_block(call, *own, all)));
}

static struct schedule *move(struct call *call, bool gathers, struct side own_side,
                             struct side root_side, struct role role)
{
    struct schedule *schedule = NULL;
    struct blocks all = {0};
    struct data own = {0};

    if (call_find_blocks(call, &root_side, role.is_root ? call->communicator->partners->size : 0,
                         &all) &&
        find_own(call, &own_side, role, &all, &own)) {
        schedule = call_schedule(call);
        if (gathers)
            collective_gather(schedule, role.root, own, &all);
        else
            collective_scatter(schedule, role.root, &all, own);
    }
    free(all.each);
    return schedule;
}

struct schedule *start_gather(struct call *call, struct side sent, struct side received,
                              struct role role)
{
    return move(call, true, sent, received, role);
}

struct schedule *start_scatter(struct call *call, struct side sent, struct side received,
                               struct role role)
{
    return move(call, false, received, sent, role);
}
