/* A link's thread, which sends on what a computing peer has left no room for, while our own program
 * computes too. It starts when it is first wanted. Until then, and between its duties, entering and
 * leaving take no lock. */
#ifndef COMM_LINK_COURIER_H
#define COMM_LINK_COURIER_H

#include "comm/link/link.h"

#include <pthread.h>

/* Starts as zeroes, with the first two members set. */
struct courier {
    struct link *link;

    /* Runs in the thread, and never while the link is entered. True if anything has gone. */
    bool (*work)(struct link *link);

    bool is_wanted; /* the link sets this while it is entered, and clears it there or in work() */

    unsigned depth;
    bool is_on_duty;
    bool is_started;
    bool is_idle;
    bool must_stop;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t bell;
};

/* For the next. */
void courier_hand_over(struct courier *courier);

/* These two enclose all that touches what work() does. They nest. */
static inline void courier_enter(struct courier *courier)
{
    if (courier->depth++ == 0 && courier->is_on_duty)
        pthread_mutex_lock(&courier->lock);
}

static inline void courier_leave(struct courier *courier)
{
    if (--courier->depth == 0 && (courier->is_on_duty || courier->is_wanted))
        courier_hand_over(courier);
}

/* Ends the thread, whatever is left to do. */
void courier_stop(struct courier *courier);

#endif
