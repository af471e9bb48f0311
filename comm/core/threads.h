/* MPI_THREAD_MULTIPLE: one lock for the whole library. An entry point holds it, except while it
 * waits and while it calls the program. At the lower levels, only the functions that work at any
 * time take it.
 *
 * Of the threads that sleep, one watches the links, and the others wait for it. All are woken when
 * a thread has done anything. */
#ifndef COMM_CORE_THREADS_H
#define COMM_CORE_THREADS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Starts as zeroes. */
struct threads {
    atomic_bool are_many; /* the level is MPI_THREAD_MULTIPLE, or there is a progress thread */
    _Atomic(void *) holder;
    atomic_uint contenders;
    atomic_uint turns; /* how often the lock has been taken */
    pthread_mutex_t lock;

    pthread_cond_t news;
    unsigned sleepers; /* that wait for that */
    bool has_watcher;
    bool has_rung;
    int bell; /* a descriptor that wakes the watcher */
};

/* Sets the level to MPI_THREAD_MULTIPLE, for good. False with errno set. */
bool threads_admit(struct threads *threads);

static inline bool threads_are_many(const struct threads *threads)
{
    return atomic_load_explicit(&threads->are_many, memory_order_relaxed);
}

static inline bool threads_is_holder(const struct threads *threads)
{
    return atomic_load_explicit(&threads->holder, memory_order_relaxed) ==
           __builtin_thread_pointer();
}

/* These enclose a call. Entering is false if the thread had the lock already, and it must not leave
 * then. */
bool threads_enter(struct threads *threads);
void threads_leave(struct threads *threads);

/* Takes the lock only if nobody has had it since that turn, and no thread waits in the library. */
bool threads_enter_if_unused(struct threads *threads, unsigned turn);

/* These enclose a time in which the holder does nothing in the library. */
void threads_let_go(struct threads *threads);
void threads_take_back(struct threads *threads);

/* The rest is for the holder, if the threads are many. This gives a turn to one that wants the
 * lock. */
void threads_give_way(struct threads *threads);
void threads_wake(struct threads *threads);

/* Sleeps, while another thread watches the links. */
void threads_await_news(struct threads *threads, long long nanoseconds);

/* These enclose the watcher's sleep, and let go of the lock. The first returns the bell, and the
 * second is true if that has rung. */
int threads_begin_watch(struct threads *threads);
bool threads_end_watch(struct threads *threads);

#endif
