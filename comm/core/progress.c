#include "comm/core/progress.h"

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

inline bool progress_poll(struct process *process)
{
    struct link *const *links = process->links;
    bool progressed = false;

    for (enum link_kind kind = 0; kind < LINK_KIND_COUNT; kind++)
        if (links[kind])
            progressed |= links[kind]->poll(links[kind]);
    return progressed;
}

inline bool progress_advance(struct rank *rank)
{
    bool progressed = false;

    for (struct list *node = rank->hooks.next, *next; node != &rank->hooks; node = next) {
        struct progress_hook *hook = OWNER_OF(node, struct progress_hook, node);

        next = node->next;
        progressed |= hook->advance(hook);
    }
    return progressed;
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

    unsigned next = (process->host.process + 1) % process->host.process_count;
    struct endpoint *endpoint =
        process->stage == PROCESS_RUNNING ? process_endpoint(process, next) : NULL;
    if (endpoint && endpoint->link->watch)
        endpoint->link->watch(endpoint);
    for (enum link_kind kind = 0; kind < LINK_KIND_COUNT; kind++)
        if (process->links[kind] && process->links[kind]->check_peers)
            process->links[kind]->check_peers(process->links[kind]);
}

/* True if a link cut the sleep short. */
static bool sleep_on_links(struct process *process, long long nanoseconds)
{
    struct pollfd descriptors[LINK_KIND_COUNT];
    nfds_t count = 0;
    bool has_work = false;

    for (enum link_kind kind = 0; kind < LINK_KIND_COUNT; kind++) {
        struct link *link = process->links[kind];

        if (link && link->prepare_sleep) {
            descriptors[count] = (struct pollfd){.fd = link->prepare_sleep(link), .events = POLLIN};
            has_work |= descriptors[count++].fd < 0;
        }
    }
    has_work =
        has_work || ppoll(descriptors, count, &(struct timespec){.tv_nsec = nanoseconds}, NULL) > 0;
    for (enum link_kind kind = 0; kind < LINK_KIND_COUNT; kind++)
        if (process->links[kind] && process->links[kind]->end_sleep)
            process->links[kind]->end_sleep(process->links[kind]);
    return has_work;
}

/* A yield that takes long has let another process run here. While that happens, spinning would only
 * keep from the CPU the very rank that we may be waiting for. */
static void yield(struct process *process, long long now)
{
    sched_yield();
    process->last_yield = now;
    if (process_now() - now > SLOW_YIELD)
        process->crowding = QUICK_YIELDS_TO_SPIN_AGAIN;
    else if (process->crowding > 0)
        process->crowding--;
}

/* A sleep lasts at most an eighth of the time waited so far. That bounds what a missed wake-up
 * costs, and what it costs to wait for room in a peer's inbox, for which there is none. */
static void sleep_a_while(struct process *process, enum patience patience, long long idle)
{
    long long longest = patience == WAIT_BRIEFLY ? 10 * BRIEF_SLEEP : LONGEST_SLEEP;
    long long share = BRIEF_SLEEP + idle / 8;

    /* Woken for nothing. UCX 1.13's descriptor stays ready for as long as a new TCP connection
     * waits for a peer that is computing. */
    if (process->was_woken)
        nanosleep(&(struct timespec){.tv_nsec = BRIEF_SLEEP}, NULL);
    process->was_woken = sleep_on_links(process, share < longest ? share : longest);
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
    if (idle >= 1000 * (long long)process->settings.awake_microseconds &&
        patience != WAIT_NOT_AT_ALL)
        sleep_a_while(process, patience, idle);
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

void progress_wait(struct rank *rank, enum patience patience)
{
    struct process *process = rank->process;

    if (process->hosting) {
        process->hosting->wait(rank, patience);
        return;
    }

    bool has_delivered = progress_poll(process);
    if (count_poll(process, progress_advance(rank) || has_delivered))
        rest(process, progress_limit_patience(rank, patience));
}
