#include "comm/core/progress.h"

#include "comm/link/shm_packets.h"

#include <poll.h>
#include <sched.h>

enum {
    POLLS_BETWEEN_CLOCKS = 64,
    POLLS_BETWEEN_WATCHES = 1 << 14,
    QUICK_YIELDS_TO_SPIN_AGAIN = 64
};

/* In nanoseconds. */
#define SLOW_YIELD 2000LL
#define WATCH_PERIOD 250000000LL
#define BRIEF_SLEEP 200000LL
#define LONGEST_SLEEP 100000000LL

static inline bool poll_link(struct link *link)
{
    return link && link->poll(link);
}

inline bool progress_poll(struct process *process)
{
    struct shm_link *inbox = process->own_inbox;
    bool progressed = poll_link(process->links[LINK_SELF]);

    if (!inbox)
        progressed |= poll_link(process->links[LINK_SHM]);
    else if (shm_peek(inbox))
        progressed |= process->serve_inbox(process->current_rank, inbox);
    progressed |= poll_link(process->links[LINK_UCX]);
    return progressed;
}

/* One that has called the program has let other threads in, which may have removed the next. So
 * among many threads, the hooks that have not had their turn wait for the next round. */
static inline bool advance_hooks(struct rank *rank, bool spares_program)
{
    bool progressed = false;

    for (struct list *node = rank->hooks.next, *next; node != &rank->hooks; node = next) {
        struct progress_hook *hook = OWNER_OF(node, struct progress_hook, node);
        bool may_call_program = hook->may_call_program;

        next = node->next;
        if ((may_call_program && spares_program) || !hook->advance(hook))
            continue;
        progressed = true;
        if (may_call_program && threads_are_many(&rank->process->threads))
            break;
    }
    return progressed;
}

inline bool progress_advance(struct rank *rank)
{
    return advance_hooks(rank, false);
}

bool progress_advance_library(struct rank *rank)
{
    return advance_hooks(rank, true);
}

bool progress_has_hook(const struct rank *rank, bool (*advance)(struct progress_hook *hook))
{
    LIST_FOR_EACH (node, &rank->hooks)
        if (OWNER_OF(node, struct progress_hook, node)->advance == advance)
            return true;
    return false;
}

/* A rank may wait for one with which it has no endpoint, and not every launcher ends a job when a
 * task dies. So each process also watches the next, once the job has run for a moment. */
static void watch_peers(struct process *process, long long now)
{
    bool is_first_time = process->next_watch == 0;

    if (now < process->next_watch)
        return;
    process->next_watch = now + WATCH_PERIOD;
    if (is_first_time)
        return;

    unsigned next = process_next(process, process->host.process);
    struct endpoint *endpoint =
        process->stage == PROCESS_RUNNING ? process_endpoint(process, next) : NULL;
    if (endpoint && endpoint->link->watch)
        endpoint->link->watch(endpoint);
    for (enum link_kind kind = 0; kind < LINK_KIND_COUNT; kind++)
        if (process->links[kind] && process->links[kind]->check_peers)
            process->links[kind]->check_peers(process->links[kind]);
}

/* There is room for one more descriptor. True if one of the links' is ready. */
static bool sleep_on(struct threads *threads, struct pollfd *descriptors, nfds_t count,
                     long long nanoseconds)
{
    const struct timespec time = {.tv_nsec = nanoseconds};

    if (!threads_are_many(threads))
        return ppoll(descriptors, count, &time, NULL) > 0;
    descriptors[count] = (struct pollfd){.fd = threads_begin_watch(threads), .events = POLLIN};

    bool is_ready = ppoll(descriptors, count + 1, &time, NULL) > 0;
    return !threads_end_watch(threads) && is_ready;
}

/* True if a link cut the sleep short. */
static bool sleep_on_links(struct process *process, long long nanoseconds)
{
    struct pollfd descriptors[LINK_KIND_COUNT + 1];
    nfds_t count = 0;
    bool has_work = false;

    for (enum link_kind kind = 0; kind < LINK_KIND_COUNT; kind++) {
        struct link *link = process->links[kind];

        if (link && link->prepare_sleep) {
            descriptors[count] = (struct pollfd){.fd = link->prepare_sleep(link), .events = POLLIN};
            has_work |= descriptors[count++].fd < 0;
        }
    }
    has_work = has_work || sleep_on(&process->threads, descriptors, count, nanoseconds);
    for (enum link_kind kind = 0; kind < LINK_KIND_COUNT; kind++)
        if (process->links[kind] && process->links[kind]->end_sleep)
            process->links[kind]->end_sleep(process->links[kind]);
    return has_work;
}

/* A yield that takes long has let another process run here. While that happens, spinning would only
 * keep from the CPU the very rank that we may be waiting for. */
static void yield(struct process *process, long long now)
{
    bool lets_go = threads_are_many(&process->threads);

    process->last_yield = now;
    if (lets_go)
        threads_let_go(&process->threads);
    sched_yield();

    bool was_slow = process_now() - now > SLOW_YIELD;
    if (lets_go)
        threads_take_back(&process->threads);
    if (was_slow)
        process->crowding = QUICK_YIELDS_TO_SPIN_AGAIN;
    else if (process->crowding > 0)
        process->crowding--;
}

/* A sleep lasts at most an eighth of the time waited so far. That bounds what a missed wake-up
 * costs, and what it costs to wait for room in a peer's inbox, for which there is none. */
void progress_sleep(struct process *process, enum patience patience, long long idle)
{
    long long longest = patience == WAIT_BRIEFLY ? 10 * BRIEF_SLEEP : LONGEST_SLEEP;
    long long share = BRIEF_SLEEP + idle / 8;
    long long time = share < longest ? share : longest;

    /* A thread that was woken for nothing rests briefly first. UCX 1.13's descriptor stays ready
     * for as long as a new TCP connection waits for a peer that is computing. */
    if (process->threads.has_watcher) {
        threads_await_news(&process->threads, time);
    } else if (process->was_woken && threads_are_many(&process->threads)) {
        process->was_woken = false;
        threads_await_news(&process->threads, BRIEF_SLEEP);
    } else {
        if (process->was_woken)
            nanosleep(&(struct timespec){.tv_nsec = BRIEF_SLEEP}, NULL);
        process->was_woken = sleep_on_links(process, time);
    }
}

/* With a CPU to itself, a rank yields only now and then, to find out whether that is still so. */
__attribute__((noinline)) static void rest(struct process *process, enum patience patience)
{
    long long now = process_now();

    if (process->rests++ == 0) {
        process->idle_since = process->last_yield = now;
        process->was_woken = false;
    }
    watch_peers(process, now);

    long long idle = now - process->idle_since;
    process->is_drowsy = idle >= 500 * (long long)process->settings.awake_microseconds;
    if (idle >= 1000 * (long long)process->settings.awake_microseconds &&
        patience != WAIT_NOT_AT_ALL)
        progress_sleep(process, patience, idle);
    else if (process->crowding ||
             now - process->last_yield >= 1000 * (long long)process->settings.spin_microseconds)
        yield(process, now);
    else
        process->idle_polls = 0;
}

enum patience progress_limit_patience(const struct rank *rank, enum patience patience)
{
    if (patience == WAIT_FOR_LINKS)
        LIST_FOR_EACH (node, &rank->hooks)
            if (OWNER_OF(node, struct progress_hook, node)->polls)
                return WAIT_BRIEFLY;
    return patience;
}

/* True if it is time to rest. */
static inline bool count_poll(struct process *process, bool progressed)
{
    if (++process->polls % POLLS_BETWEEN_WATCHES == 0)
        watch_peers(process, process_now());
    if (progressed)
        process_note_work(process);
    return !progressed && (++process->idle_polls > POLLS_BETWEEN_CLOCKS || process->crowding);
}

void progress_serve(struct process *process, enum patience patience)
{
    if (count_poll(process, progress_poll(process)))
        rest(process, patience);
}

/* A thread lets go of the lock only last, so that its caller looks again before it sleeps. */
__attribute__((noinline)) static void wait_among_threads(struct rank *rank, enum patience patience,
                                                         bool must_rest)
{
    struct process *process = rank->process;

    if (process->rests == 0)
        threads_wake(&process->threads);
    if (must_rest)
        rest(process, progress_limit_patience(rank, patience));
    threads_give_way(&process->threads);
}

static inline void wait_once(struct rank *rank, enum patience patience)
{
    struct process *process = rank->process;

    if (process->hosting) {
        process->hosting->wait(rank, patience);
        return;
    }

    bool has_delivered = progress_poll(process);
    bool must_rest = count_poll(process, progress_advance(rank) || has_delivered);
    if (threads_are_many(&process->threads))
        wait_among_threads(rank, patience, must_rest);
    else if (must_rest)
        rest(process, progress_limit_patience(rank, patience));
    else if (process->idle_polls > 0 && patience != WAIT_NOT_AT_ALL && !process->links[LINK_UCX])
        progress_pause();
}

__attribute__((noinline)) static void wait_timed(struct rank *rank, enum patience patience,
                                                 int awaited)
{
    timeline_begin_wait(rank->recording.timeline);
    wait_once(rank, patience);
    timeline_end_wait(rank->recording.timeline, awaited);
}

void progress_wait_for(struct rank *rank, enum patience patience, int awaited)
{
    if (rank->recording.timeline)
        wait_timed(rank, patience, awaited);
    else
        wait_once(rank, patience);
}
