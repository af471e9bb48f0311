#include "comm/vrun/recovery/heartbeat.h"

#include "comm/vrun/failure.h"
#include "common/thread.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <unistd.h>

/* Silence is counted in our own beats, so that a job outlives being suspended as a whole. */
enum {
    BEATS_OF_PATIENCE = 10
};

struct partner {
    unsigned missed_beats;
    long long last_beat; /* by its clock */
    long long last_echo; /* by ours */
};

static struct {
    const struct star *star;
    struct partner *partners;
    struct pollfd *entries;
    long long doubt_time;
    _Atomic long long trusted_until; /* 0 before the start */
    atomic_bool is_told_to_start_over;
    atomic_bool is_settled;
} heartbeat;

/* The process either ends the job or starts over, whichever one of its threads wants first. The
 * exit of a member that has heard of the end must not pass for a loss. */
static void settle(void)
{
    while (atomic_exchange(&heartbeat.is_settled, true))
        pause();
}

_Noreturn static void start_over(void)
{
    settle();
    ledger_start_over();
}

void heartbeat_start_over(void)
{
    heartbeat.is_told_to_start_over = true;
    while (heartbeat.trusted_until)
        pause();
    start_over();
}

static void tell_all(const struct star *star, int status)
{
    for (unsigned i = 0; i < star->count; i++)
        control_send(star->sockets[i],
                     (struct control_message){.kind = CONTROL_END, .value = status}, NULL, 0);
}

/* To the others, an exit before they have heard of the end would be a loss. */
void heartbeat_end_job(const struct star *star, int status)
{
    if (star->is_coordinator)
        settle();
    tell_all(star, status);
    while (!star->is_coordinator && heartbeat.trusted_until)
        pause();
    _exit(status);
}

/* Members that stood still with their coordinator must not take its word until it is sure. */
static void beat(long long now)
{
    const struct star *star = heartbeat.star;
    bool has_lost_any = false;

    for (unsigned i = 0; i < star->count; i++) {
        struct partner *partner = &heartbeat.partners[i];
        bool echoes = !(star->is_coordinator && ledger->is_in_doubt);

        control_send(star->sockets[i],
                     (struct control_message){.kind = CONTROL_BEAT,
                                              .value = now,
                                              .echo = echoes ? partner->last_beat : 0},
                     NULL, 0);
        if (++partner->missed_beats <= BEATS_OF_PATIENCE)
            continue;
        if (!ledger->is_in_doubt)
            control_fence_off(&ledger->members[star->is_coordinator ? i + 1 : 0]);
        has_lost_any = true;
    }
    if (has_lost_any || heartbeat.is_told_to_start_over)
        start_over();
}

static void listen_to(unsigned index)
{
    const struct star *star = heartbeat.star;
    struct control_message message;

    if (control_receive(star->sockets[index], &message, NULL,
                        process_now() + ledger->patience / 2) != 0)
        start_over();
    if (message.kind == CONTROL_END) {
        if (star->is_coordinator)
            tell_all(star, (int)message.value);
        _exit((int)message.value);
    }
    heartbeat.partners[index] = (struct partner){0, message.value, message.echo};
}

/* Doubt ends when all have echoed a beat from after the standstill. */
static void weigh_doubt(long long now, long long last_awake)
{
    if (now - last_awake > ledger->patience / 2) {
        ledger->is_in_doubt = true;
        heartbeat.doubt_time = now;
    }
    for (unsigned i = 0; ledger->is_in_doubt && i < heartbeat.star->count; i++)
        if (heartbeat.partners[i].last_echo < heartbeat.doubt_time)
            return;
    ledger->is_in_doubt = false;
    heartbeat.trusted_until = now + ledger->patience / 2;
}

static void *run(void *argument)
{
    unsigned count = heartbeat.star->count;
    long long now = process_now();

    for (long long next_beat = now;;) {
        long long last_awake = now;

        poll(heartbeat.entries, count, (int)((next_beat - now) / 1000000) + 1);
        weigh_doubt(now = process_now(), last_awake);
        for (unsigned i = 0; i < count; i++)
            if (heartbeat.entries[i].revents)
                listen_to(i);
        if (now >= next_beat) {
            beat(now);
            next_beat = now + ledger->patience / BEATS_OF_PATIENCE;
        }
    }
    return argument;
}

void heartbeat_start(const struct star *star)
{
    pthread_t thread;

    heartbeat.star = star;
    heartbeat.partners = host_allocate(star->count, sizeof *heartbeat.partners);
    heartbeat.entries = host_allocate(star->count, sizeof *heartbeat.entries);
    for (unsigned i = 0; i < star->count; i++)
        heartbeat.entries[i] = (struct pollfd){star->sockets[i], POLLIN, 0};
    heartbeat.trusted_until = process_now() + ledger->patience / 2;
    if (!thread_start(&thread, run, NULL)) {
        heartbeat.trusted_until = 0;
        host_fail("cannot start a thread to watch the other processes. Raise ulimit -u");
    }
}

void heartbeat_hold(void)
{
    while (heartbeat.trusted_until && process_now() > heartbeat.trusted_until)
        usleep(1000);
}
