#include "comm/mpi/collective_all.h"

#include <stdlib.h>

/* Blocks of their own counts may share a buffer, even if this rank's two happen to meet. */
static bool check_apart(struct call *call, const struct side *sent, const struct side *received,
                        const struct blocks *outgoing, const struct blocks *incoming)
{
    if (sent->form == SIDE_SINGLE)
        return call_check_own_block(call, outgoing->first, incoming);
    return sent->buffer != received->buffer || sent->counts.values != received->counts.values ||
           communicator_is_inter(call->communicator) ||
           call_check_own_block(call, blocks_at(outgoing, call->communicator->group->own),
                                incoming);
}

static struct schedule *gather_to_all(struct call *call, struct data own, const struct blocks *all)
{
    const struct group *group = call->communicator->group;
    struct board *board =
        all->is_regular && group->size <= BOARD_MOST_TO_DIVIDE && own.size == all->first.size
            ? call_take_board(call, own.size)
            : NULL;

    if (board) {
        struct data place = blocks_at(all, group->own);

        data_copy(&own, &place);
        board_gather(board, BOARD_TO_ALL, all);
        return NULL;
    }

    struct schedule *schedule = call_schedule(call);
    collective_allgather(schedule, own, all);
    return schedule;
}

static struct schedule *send_to_all(struct call *call, const struct blocks *outgoing,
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

struct schedule *start_exchange(struct call *call, struct side sent, struct side received)
{
    const struct group *partners = call->communicator->partners;
    bool is_in_place = call_is_in_place(call, sent.buffer);
    struct schedule *schedule = NULL;
    struct blocks outgoing = {0};
    struct blocks incoming = {0};

    if (call_find_blocks(call, &received, partners->size, &incoming) &&
        (is_in_place || (call_find_blocks(call, &sent, partners->size, &outgoing) &&
                         check_apart(call, &sent, &received, &outgoing, &incoming)))) {
        if (sent.form == SIDE_SINGLE)
            schedule = gather_to_all(
                call, is_in_place ? blocks_at(&incoming, partners->own) : outgoing.first,
                &incoming);
        else
            schedule = send_to_all(call, is_in_place ? &incoming : &outgoing, &incoming);
    }
    free(outgoing.each);
    free(incoming.each);
    return schedule;
}
