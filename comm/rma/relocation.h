/* Windows whose members are virtual ranks, and have come to new processes. Their memory has the
 * same addresses there, but its keys and their control words are new. No access may be under way.
 */
#ifndef COMM_RMA_RELOCATION_H
#define COMM_RMA_RELOCATION_H

#include "comm/rma/window.h"

/* What a member must tell the others. */
struct window_notice {
    int world_rank;
    uint32_t index;
    uint64_t control;
    uint32_t key_length;
    char key[LINK_MOST_KEY];
};

/* Completes a window that is zeroed, but for its rank, its communicator and its memory. Its
 * segments are zeroed too. */
void window_settle(struct window *window);

struct window_notice window_give_notice(const struct window *window);

/* Sorts notices for the next. */
void window_sort_notices(struct window_notice *notices, size_t count);

/* For every member, with the notices of all. The window then does without the network's atomics. */
void window_relink(struct window *window, const struct window_notice *notices, size_t count);

#endif
