#include "comm/rma/control.h"

#include <sched.h>

enum {
    SPINS_BEFORE_YIELDING = 256,
    SPINS_BETWEEN_WATCHES = 1 << 14
};

struct endpoint *control_endpoint(struct target *target)
{
    struct process *process = target->window->rank->process;

    if (!target->network)
        target->network =
            process_network_endpoint(process, process_of_rank(process, target->peer->world_rank));
    return target->network;
}

static uint64_t swap_by_network(struct target *target, size_t offset, uint64_t expected,
                                uint64_t desired)
{
    const struct window_segment *segment = window_segment(target->window, target->member);
    struct endpoint *endpoint = control_endpoint(target);
    struct completion completion = {.holds = 1};
    struct swap swap = {expected, desired, segment->control + offset, window_control_key(segment)};

    if (!endpoint->link->swap(endpoint, &swap, &completion))
        process_abort(target->window->rank->process, 1,
                      "UCX fails to start an atomic operation. Try LAMA_MPI_ATOMICS=cpu");
    control_await(target->window->rank, &completion);
    return swap.value;
}

/* Returns what the word was. */
static uint64_t swap(struct target *target, size_t offset, uint64_t expected, uint64_t desired)
{
    if (target->window->uses_network)
        return swap_by_network(target, offset, expected, desired);

    _Atomic uint64_t *word = address_add(target->control, (ptrdiff_t)offset);
    if (expected == desired)
        return atomic_load(word);
    atomic_compare_exchange_strong(word, &expected, desired);
    return expected;
}

/* If that fails, it updates `seen`. */
static bool swap_lock(struct target *target, union lock_word *seen, union lock_word desired)
{
    uint64_t expected = seen->bits;

    seen->bits = swap(target, offsetof(struct window_control, lock), expected, desired.bits);
    return seen->bits == expected;
}

static bool join(struct target *target, struct lock_claim *claim)
{
    union lock_word joined;

    claim->before = target->lock_word;
    do {
        joined = claim->before;
        if (!lock_word_join(&joined, claim->lock)) {
            swap_lock(target, &target->lock_word, target->lock_word);
            return false;
        }
    } while (!swap_lock(target, &claim->before, joined));
    claim->last_seen = target->lock_word = joined;
    return true;
}

/* While the queue moves, a waiter stays awake, since nothing will wake it for its turn. */
bool control_try_lock(struct target *target, struct lock_claim *claim)
{
    if (!claim->has_joined && !(claim->has_joined = join(target, claim)))
        return false;
    if (!lock_word_grants(claim->last_seen, claim->before, claim->lock) &&
        !swap_lock(target, &claim->last_seen, claim->last_seen))
        process_note_work(target->window->rank->process);
    target->lock_word = claim->last_seen;
    return lock_word_grants(claim->last_seen, claim->before, claim->lock);
}

bool control_unlock(struct target *target)
{
    union lock_word seen = target->lock_word;

    for (;;) {
        union lock_word left = seen;
        bool is_held = lock_word_leave(&left);

        if (swap_lock(target, &seen, is_held ? left : seen)) {
            target->lock_word = is_held ? left : seen;
            return is_held;
        }
    }
}

/* A handler of packets comes here too, and must not poll. The guard's holder waits for nothing. */
static void spin(struct process *process, unsigned spins)
{
    struct link *shm = process->links[LINK_SHM];

    if (spins > SPINS_BEFORE_YIELDING)
        sched_yield();
    if (shm && spins % SPINS_BETWEEN_WATCHES == 0)
        shm->check_peers(shm);
}

void control_enter_guard(struct target *target)
{
    struct rank *rank = target->window->rank;

    for (unsigned spins = 1; swap(target, offsetof(struct window_control, guard), 0, 1); spins++) {
        if (target->window->uses_network)
            progress_wait(rank, WAIT_NOT_AT_ALL);
        else
            spin(rank->process, spins);
    }
}

void control_leave_guard(struct target *target)
{
    if (target->window->uses_network)
        swap(target, offsetof(struct window_control, guard), 1, 0);
    else
        atomic_store_explicit(&target->control->guard, 0, memory_order_release);
}

bool control_attach(struct window *window, void *base, size_t size)
{
    control_enter_guard(window_own_target(window));

    bool is_added = attachments_add(window->rank->process, &window->attachments,
                                    window_published(window), (struct run){(ptrdiff_t)base, size});
    control_leave_guard(window_own_target(window));
    return is_added;
}

bool control_detach(struct window *window, const void *base)
{
    control_enter_guard(window_own_target(window));

    bool is_removed =
        attachments_remove(&window->attachments, window_published(window), (ptrdiff_t)base);
    control_leave_guard(window_own_target(window));
    return is_removed;
}
