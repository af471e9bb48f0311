#include "comm/core/threads.h"

#include <sched.h>
#include <sys/eventfd.h>
#include <time.h>

enum {
    YIELDS_BEFORE_BLOCKING = 100
};

#define SECOND 1000000000LL

bool threads_admit(struct threads *threads)
{
    if (!threads_are_many(threads) && (threads->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
        return false;
    atomic_store(&threads->are_many, true);
    return true;
}

static void set_holder(struct threads *threads, void *holder)
{
    atomic_store_explicit(&threads->holder, holder, memory_order_relaxed);
}

static void begin_turn(struct threads *threads)
{
    set_holder(threads, __builtin_thread_pointer());
    atomic_store_explicit(&threads->turns,
                          atomic_load_explicit(&threads->turns, memory_order_relaxed) + 1,
                          memory_order_relaxed);
}

/* Most turns are shorter than the kernel's waking of a thread. */
static void contend(struct threads *threads)
{
    int yields = 0;

    atomic_fetch_add(&threads->contenders, 1);
    while (yields < YIELDS_BEFORE_BLOCKING && pthread_mutex_trylock(&threads->lock) != 0) {
        sched_yield();
        yields++;
    }
    if (yields == YIELDS_BEFORE_BLOCKING)
        pthread_mutex_lock(&threads->lock);
    atomic_fetch_sub(&threads->contenders, 1);
}

void threads_take_back(struct threads *threads)
{
    if (pthread_mutex_trylock(&threads->lock) != 0)
        contend(threads);
    begin_turn(threads);
}

void threads_let_go(struct threads *threads)
{
    set_holder(threads, NULL);
    pthread_mutex_unlock(&threads->lock);
}

bool threads_enter(struct threads *threads)
{
    if (threads_is_holder(threads))
        return false;
    threads_take_back(threads);
    return true;
}

bool threads_enter_if_unused(struct threads *threads, unsigned turn)
{
    if (threads->turns != turn || pthread_mutex_trylock(&threads->lock) != 0)
        return false;
    if (threads->sleepers > 0 || threads->has_watcher) {
        pthread_mutex_unlock(&threads->lock);
        return false;
    }
    begin_turn(threads);
    return true;
}

/* The ranks of lama-vrun share a thread, so one may have let go of the lock that another took. */
void threads_leave(struct threads *threads)
{
    if (!threads_is_holder(threads))
        return;
    threads_wake(threads);
    threads_let_go(threads);
}

/* A mutex is not fair: one that took it back at once would keep it. */
void threads_give_way(struct threads *threads)
{
    unsigned turn = atomic_load_explicit(&threads->turns, memory_order_relaxed);

    if (atomic_load_explicit(&threads->contenders, memory_order_relaxed) == 0)
        return;
    threads_let_go(threads);
    while (atomic_load_explicit(&threads->turns, memory_order_relaxed) == turn)
        sched_yield();
    threads_take_back(threads);
}

void threads_wake(struct threads *threads)
{
    if (threads->sleepers > 0)
        pthread_cond_broadcast(&threads->news);
    if (threads->has_watcher && !threads->has_rung)
        threads->has_rung = eventfd_write(threads->bell, 1) == 0;
}

void threads_await_news(struct threads *threads, long long nanoseconds)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);

    long long end = now.tv_sec * SECOND + now.tv_nsec + nanoseconds;
    threads->sleepers++;
    set_holder(threads, NULL);
    pthread_cond_timedwait(&threads->news, &threads->lock,
                           &(struct timespec){end / SECOND, end % SECOND});
    begin_turn(threads);
    threads->sleepers--;
}

int threads_begin_watch(struct threads *threads)
{
    threads->has_watcher = true;
    threads_let_go(threads);
    return threads->bell;
}

bool threads_end_watch(struct threads *threads)
{
    threads_take_back(threads);

    bool has_rung = threads->has_rung;
    if (has_rung)
        eventfd_read(threads->bell, &(eventfd_t){0});
    threads->has_watcher = threads->has_rung = false;
    return has_rung;
}
