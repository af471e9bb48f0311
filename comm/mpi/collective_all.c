#include "comm/mpi/collective_all.h"

#include <stdlib.h>

/* Blocks of their own counts may share a buffer, even if this rank's two happen to meet. */
HOT bool check_apart(struct call *call, const struct side *sent, const struct side *received,
                     const struct blocks *outgoing, const struct blocks *incoming)
{
    if (sent->form == SIDE_SINGLE)
        return call_check_own_block(call, outgoing->first, incoming);
    return sent->buffer != received->buffer || sent->counts.values != received->counts.values ||
           communicator_is_inter(call->communicator) ||
           call_check_own_block(call, blocks_at(outgoing, call->communicator->group->own),
                                incoming);
}

HOT struct schedule *gather_to_all(struct call *call, struct data own, const struct blocks *all)
{
    const struct group *group = call->communicator->group;
    struct board *board =
        all->is_regular && group->size <= BOARD_MOST_TO_DIVIDE && own.size == all->first.size
            ? call_take_board(call, own.size)
            : NULL;

    if (board) {
        board_gather(board, BOARD_TO_ALL, &own, all);
        return NULL;
    }

    struct schedule *schedule = call_schedule(call);
    collective_allgather(schedule, own, all);
    return schedule;
}

HOT struct schedule *send_to_all(struct call *call, const struct blocks *outgoing,
                                 const struct blocks *incoming)
{
    size_t size = incoming->first.size;
    struct board *board =
        incoming->is_regular && size > 0 && outgoing->first.size == size
            ? call_take_board(call, size * (size_t)call->communicator->group->size)
            : NULL;

    if (board) {
        board_alltoall(board, outgoing, incoming);
        return NULL;
    }

    struct schedule *schedule = call_schedule(call);
    collective_alltoall(schedule, outgoing, incoming);
    return schedule;
}

struct schedule *start_exchange(struct call *call, const struct side *sent,
                                const struct side *received)
{
    const struct group *partners = call->communicator->partners;
    bool is_in_place = call_is_in_place(call, sent->buffer);
    struct schedule *schedule = NULL;
    struct blocks outgoing = {0};
    struct blocks incoming = {0};

    if (call_find_blocks(call, received, partners->size, &incoming) &&
        (is_in_place || (call_find_blocks(call, sent, partners->size, &outgoing) &&
                         check_apart(call, sent, received, &outgoing, &incoming)))) {
        /* Blocks of several types never wait in this. */
        struct data held[] = {{.type = handle_type(call->rank, received->type)},
                              {.type = is_in_place ? NULL : handle_type(call->rank, sent->type)}};

        data_hold(&held[0]);
        data_hold(&held[1]);
        if (sent->form == SIDE_SINGLE)
            schedule = gather_to_all(
                call, is_in_place ? blocks_at(&incoming, partners->own) : outgoing.first,
                &incoming);
        else
            schedule = send_to_all(call, is_in_place ? &incoming : &outgoing, &incoming);
        for (int i = 0;
             call->rank->recording.is_on && sent->form != SIDE_SINGLE && i < partners->size; i++)
            call_count_block(call, schedule, i,
                             blocks_at(is_in_place ? &incoming : &outgoing, i).size);
        data_release(&held[0]);
        data_release(&held[1]);
    }
    free(outgoing.each);
    free(incoming.each);
    return schedule;
}
