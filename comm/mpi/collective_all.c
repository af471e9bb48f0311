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
        schedule = call_schedule(call);
        if (sent.form == SIDE_SINGLE)
            collective_allgather(schedule,
                                 is_in_place ? blocks_at(&incoming, partners->own) : outgoing.first,
                                 &incoming);
        else
            collective_alltoall(schedule, is_in_place ? &incoming : &outgoing, &incoming);
    }
    free(outgoing.each);
    free(incoming.each);
    return schedule;
}
