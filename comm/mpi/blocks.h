/* The arguments with which a collective describes a block for each of several members. */
#ifndef COMM_MPI_BLOCKS_H
#define COMM_MPI_BLOCKS_H

#include "comm/coll/on_board.h"
#include "comm/mpi/entry.h"

enum side_form {
    SIDE_SINGLE,  /* one block, for whomever */
    SIDE_REGULAR, /* a count and a type */
    SIDE_VARYING, /* counts, and displacements in elements */
    SIDE_TYPED,   /* counts, types, and displacements in bytes */
};

/* What is sent, or what is received. */
struct side {
    enum side_form form;
    const void *buffer;
    MPI_Count count;
    MPI_Datatype type;
    struct numbers counts;
    struct numbers displacements;
    const MPI_Datatype *types;
};

static inline struct side side_single(const void *buffer, MPI_Count count, MPI_Datatype type)
{
    return (struct side){.form = SIDE_SINGLE, .buffer = buffer, .count = count, .type = type};
}

static inline struct side side_regular(const void *buffer, MPI_Count count, MPI_Datatype type)
{
    return (struct side){.form = SIDE_REGULAR, .buffer = buffer, .count = count, .type = type};
}

static inline struct side side_varying(const void *buffer, struct numbers counts,
                                       struct numbers displacements, MPI_Datatype type)
{
    return (struct side){SIDE_VARYING, buffer, 0, type, counts, displacements, NULL};
}

static inline struct side side_typed(const void *buffer, struct numbers counts,
                                     struct numbers displacements, const MPI_Datatype *types)
{
    return (struct side){SIDE_TYPED, buffer, 0, MPI_DATATYPE_NULL, counts, displacements, types};
}

/* For the next. */
bool call_find_each_block(struct call *call, const struct side *side, int count,
                          struct blocks *blocks);

/* The blocks start as {0}, and the caller frees their `each`, even after a failure. */
HOT bool call_find_blocks(struct call *call, const struct side *side, int count,
                          struct blocks *blocks)
{
    blocks->is_regular = side->form == SIDE_REGULAR;
    blocks->is_repeated = side->form == SIDE_SINGLE;
    if (!blocks->is_regular && !blocks->is_repeated)
        return call_find_each_block(call, side, count, blocks);
    return count == 0 ||
           call_find_data(call, side->buffer, side->count, side->type, &blocks->first);
}

/* A rooted collective's root, and this rank's part in it. */
struct role {
    int root;
    bool is_root;
    bool takes_part; /* it has data of its own, as the root of an intercommunicator has not */
};

bool call_find_role(struct call *call, int root, struct role *role);

static inline bool call_is_in_place(const struct call *call, const void *buffer)
{
    return buffer == MPI_IN_PLACE && !communicator_is_inter(call->communicator);
}

/* Refuses to send from where the same call receives, which MPI forbids. */
static inline bool call_check_apart(struct call *call, bool is_same_place)
{
    return call_check(call, !is_same_place || communicator_is_inter(call->communicator),
                      MPI_ERR_BUFFER,
                      "it is given for sending and for receiving. Use MPI_IN_PLACE");
}

/* The same for the block that this rank would pass to itself. */
HOT bool call_check_own_block(struct call *call, struct data own, const struct blocks *all)
{
    if (own.size == 0 || !own.buffer || communicator_is_inter(call->communicator))
        return true;

    struct data block = blocks_at(all, call->communicator->group->own);
    return call_check_apart(call, block.buffer == own.buffer && block.type == own.type &&
                                      block.size == own.size);
}

/* A short blocking collective within a node needs no schedule, which would take as long as all the
 * rest. If this gives a board, carry it out there; as it would be with a schedule. */
static inline struct board *call_take_board(const struct call *call, size_t most_posted)
{
    struct communicator *communicator = call->communicator;

    if (!call->is_blocking || most_posted > BOARD_MOST_SHORT ||
        !board_is_ready(communicator->board, communicator->group))
        return NULL;
    schedule_take_tag(communicator);
    return communicator->board;
}

static inline struct schedule *call_schedule(const struct call *call)
{
    if (call->is_persistent)
        return schedule_create_persistent(call->rank, call->communicator);

    struct schedule *schedule = schedule_create(call->rank, call->communicator);
    schedule->is_blocking = call->is_blocking;
    return schedule;
}

/* For a recording: a block that an exchange sends to one of the partners. The schedule is NULL if
 * the exchange is over. */
void call_count_block(struct call *call, struct schedule *schedule, int member, size_t size);

#endif
