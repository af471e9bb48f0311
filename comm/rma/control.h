/* Each member of a window has a few words by which origins lock it without its help. The origins of
 * its node map them, and use the processor's atomics; the others send packets, for which the member
 * does the same. In a window that uses the network's atomics, all use only those, as they are not
 * atomic against the processor's. */
#ifndef COMM_RMA_CONTROL_H
#define COMM_RMA_CONTROL_H

#include "comm/rma/window.h"

static inline bool control_is_in_reach(const struct target *target)
{
    return target->control || target->window->uses_network;
}

/* The rest is for a target whose control is in reach. Only with the network's atomics do these
 * functions make progress. */

/* Starts as zeroes, but for its lock. */
struct lock_claim {
    enum lock lock;
    bool has_joined;
    union lock_word before;
    union lock_word last_seen;
};

/* To be repeated until it is true. */
bool control_try_lock(struct target *target, struct lock_claim *claim);

/* False if it was not locked. */
bool control_unlock(struct target *target);

void control_enter_guard(struct target *target);
void control_leave_guard(struct target *target);

/* For a dynamic window. False if the memory overlaps some that is attached; or is not attached. */
bool control_attach(struct window *window, void *base, size_t size);
bool control_detach(struct window *window, const void *base);

/* With the network's atomics: the endpoint for them, and for the data that they guard. */
struct endpoint *control_endpoint(struct target *target);

/* Waits until the caller's is the only hold on a completion. */
static inline void control_await(struct rank *rank, const struct completion *completion)
{
    while (completion->holds > 1)
        progress_wait(rank, WAIT_BRIEFLY);
}

#endif
