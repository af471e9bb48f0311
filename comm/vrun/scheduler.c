#include "comm/vrun/scheduler.h"

#include "comm/core/data.h"
#include "comm/core/progress.h"
#include "comm/vrun/host.h"
#include "comm/vrun/system/signals.h"

#include <stdlib.h>
#include <x86intrin.h>

/* A few microseconds. While ranks are ready, the links to other processes are polled so often. A
 * shorter turn between two polls of a rank's is waiting, and no load. */
#define SHORT_TICKS 16384

static struct {
    struct list ready;
    struct list polling;
    enum patience patience; /* the least of those that poll */
    uint64_t turn_start;
    uint64_t last_poll;
    uint64_t first_tick;
    long long first_time;
} scheduler;

static void make_running(struct resident *resident)
{
    struct rank *rank = resident->rank;

    this_host.hosting.running = rank;
    this_process.current_rank = rank->stage == PROCESS_RUNNING ? rank : NULL;
    gate.crossing = &resident->crossing;
}

void scheduler_start(struct resident *caller)
{
    list_init(&scheduler.ready);
    list_init(&scheduler.polling);
    list_init(&caller->turn);
    scheduler.patience = WAIT_FOR_LINKS;
    scheduler.first_time = process_now();
    scheduler.first_tick = scheduler.turn_start = __rdtsc();
    make_running(caller);
}

static double measure_work_a_tick(void)
{
    return (double)(process_now() - scheduler.first_time) / 1e9 /
           (double)(__rdtsc() - scheduler.first_tick) * this_host.speeds[this_host.process];
}

double scheduler_measure_work(const struct resident *resident)
{
    const struct load *load = &resident->rank->load;

    return load->is_given ? load->given : (double)load->ticks * measure_work_a_tick();
}

void scheduler_presume_work(struct resident *resident, double work)
{
    if (!resident->rank->load.is_given)
        resident->rank->load.ticks = (uint64_t)(work / measure_work_a_tick());
}

void scheduler_wake(struct rank *rank)
{
    rank->is_parked = false;
    list_append(&scheduler.ready, &rank->resident->turn);
}

static void charge(struct rank *rank, uint64_t now)
{
    if (!rank->load.is_paused && now > scheduler.turn_start)
        rank->load.ticks += now - scheduler.turn_start;
    scheduler.turn_start = now;
}

void scheduler_charge(void)
{
    charge(this_host.hosting.running, __rdtsc());
}

static void serve_process(void)
{
    if (list_is_empty(&scheduler.ready))
        progress_serve(&this_process, scheduler.patience);
    else if (progress_poll(&this_process))
        process_note_work(&this_process);
    signals_spread();
    if (this_host.service_time && process_now() >= this_host.service_time)
        rank_wake(this_host.service.rank);
    while (!list_is_empty(&scheduler.polling))
        list_append(&scheduler.ready, list_take_first(&scheduler.polling));
    scheduler.patience = WAIT_FOR_LINKS;
}

LIGHT HOT bool has_to_serve(uint64_t now)
{
    return list_is_empty(&scheduler.ready) || now - scheduler.last_poll > SHORT_TICKS;
}

/* Returns the time at which a rank is ready. */
static uint64_t serve_until_ready(uint64_t now)
{
    struct link *self = this_process.links[LINK_SELF];

    if (self && self->poll(self))
        process_note_work(&this_process);
    if (!has_to_serve(now))
        return now;
    do
        serve_process();
    while (list_is_empty(&scheduler.ready));
    return scheduler.last_poll = __rdtsc();
}

/* It returns with any FS base. */
LIGHT HOT void switch_to_next(struct resident *resident, uint64_t now)
{
    struct resident *next = OWNER_OF(list_take_first(&scheduler.ready), struct resident, turn);

    list_init(&next->turn);
    scheduler.turn_start = now;
    if (next->waits_since_move) {
        gate_become_host();
        next->waits_since_move = false;
        progress_end_wait(next->rank, AWAITS_COLLECTIVE);
    }
    if (next != resident) {
        make_running(next);
        gate_switch(&resident->stopped, next->stopped);
    }
    if (gate.is_paused)
        gate.has_news = true;
}

static void end_turn(struct resident *resident, bool polls)
{
    uint64_t now = __rdtsc();

    if (!polls || !resident->is_polling || now - scheduler.turn_start > SHORT_TICKS)
        charge(resident->rank, now);
    resident->is_polling = polls;
    switch_to_next(resident, serve_until_ready(now));
    gate_become_host();
}

LIGHT void scheduler_park_light(void)
{
    const struct endpoint *self = this_process.endpoints[this_host.process];
    struct resident *resident = host_running();
    uint64_t now = __rdtsc();

    charge(resident->rank, now);
    resident->rank->is_parked = true;
    resident->is_polling = false;
    if ((self && !self->is_clear) || has_to_serve(now)) {
        gate_become_host();
        now = serve_until_ready(now);
    }
    switch_to_next(resident, now);
}

void scheduler_yield(enum patience patience)
{
    struct resident *resident = host_running();

    if (patience == WAIT_FOR_LINKS) {
        resident->rank->is_parked = true;
    } else {
        list_append(&scheduler.polling, &resident->turn);
        scheduler.patience = patience < scheduler.patience ? patience : scheduler.patience;
    }
    end_turn(resident, patience != WAIT_FOR_LINKS);
}

void scheduler_wait(struct rank *rank, enum patience patience)
{
    if (progress_advance(rank))
        process_note_work(&this_process);
    else
        scheduler_yield(progress_limit_patience(rank, patience));
    if (rank->resident->signals.pending)
        signals_deliver(rank->resident);
}

void scheduler_pass(void)
{
    progress_advance(this_host.hosting.running);
    scheduler_yield(WAIT_NOT_AT_ALL);
}

void scheduler_leave(void)
{
    end_turn(host_running(), false);
    abort();
}
