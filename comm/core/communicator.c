#include "comm/core/communicator.h"

#include "comm/core/foreign.h"

#include <stdlib.h>

enum {
    FOUNDER_SHIFT = 40
};

/* The first two are those of the world and of each rank alone. */
uint64_t communicator_found_context(struct rank *rank)
{
    uint64_t base =
        rank->context_base ? rank->context_base : (uint64_t)rank->world_rank << FOUNDER_SHIFT;

    return base + (2 + rank->contexts_founded++) * CONTEXT_STRIDE;
}

struct communicator *communicator_create(struct rank *rank, struct group *group,
                                         struct group *partners, uint64_t context)
{
    struct communicator *communicator = process_allocate(rank->process, sizeof *communicator);
    bool is_first =
        foreign_precedes(rank, group_world_rank(group, 0), group_world_rank(partners, 0));

    *communicator = (struct communicator){
        .references = 1,
        .context = context,
        .group = group_hold(group),
        .partners = group_hold(partners),
        .everyone = partners == group ? group_hold(group)
                    : is_first        ? group_join(rank, group, partners)
                                      : group_join(rank, partners, group),
    };
    return communicator;
}

void communicator_destroy(struct communicator *communicator)
{
    if (communicator->board)
        communicator->leave_board(communicator->board);
    group_release(communicator->group);
    group_release(communicator->partners);
    group_release(communicator->everyone);
    free(communicator->buffer);
    free(communicator->name);
    free(communicator->topology);
    free(communicator);
}
