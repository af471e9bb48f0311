#include "comm/link/courier.h"

#include "common/thread.h"

#include <time.h>

/* In nanoseconds. The pause doubles while nothing goes. */
enum {
    SHORTEST_PAUSE = 100000,
    LONGEST_PAUSE = 12800000
};

static void *run(void *argument)
{
    struct courier *courier = argument;
    long pause = SHORTEST_PAUSE;

    pthread_mutex_lock(&courier->lock);
    while (!courier->must_stop) {
        courier->is_idle = !courier->is_on_duty || !courier->is_wanted;
        if (courier->is_idle) {
            pthread_cond_wait(&courier->bell, &courier->lock);
            pause = SHORTEST_PAUSE;
            continue;
        }
        if (courier->work(courier->link))
            pause = SHORTEST_PAUSE;
        else if (pause < LONGEST_PAUSE)
            pause *= 2;
        pthread_mutex_unlock(&courier->lock);
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
        pthread_mutex_lock(&courier->lock);
    }
    pthread_mutex_unlock(&courier->lock);
    return NULL;
}

static void start(struct courier *courier)
{
    struct link_host *host = courier->link->host;

    pthread_mutex_init(&courier->lock, NULL);
    pthread_cond_init(&courier->bell, NULL);
    courier->is_started = thread_start(&courier->thread, run, courier);
    if (!courier->is_started)
        host->lose(host, host->process, "it cannot start a thread. Raise ulimit -u");
}

void courier_hand_over(struct courier *courier)
{
    if (!courier->is_started)
        start(courier);
    if (!courier->is_on_duty)
        pthread_mutex_lock(&courier->lock);
    courier->is_on_duty = courier->is_wanted;
    if (courier->is_on_duty && courier->is_idle)
        pthread_cond_signal(&courier->bell);
    pthread_mutex_unlock(&courier->lock);
}

void courier_stop(struct courier *courier)
{
    if (!courier->is_started)
        return;
    pthread_mutex_lock(&courier->lock);
    courier->must_stop = true;
    pthread_cond_signal(&courier->bell);
    pthread_mutex_unlock(&courier->lock);
    pthread_join(courier->thread, NULL);
    courier->is_started = courier->is_on_duty = courier->is_wanted = false;
}
