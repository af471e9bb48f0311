#include "comm/rma/epoch.h"

#include "comm/coll/collectives.h"
#include "comm/core/progress.h"
#include "comm/rma/access.h"
#include "comm/rma/control.h"

#include <stdatomic.h>

bool epoch_has_locked(const struct window *window, int member)
{
    return window->locks_all || (window->targets[member] && window->targets[member]->lock);
}

bool epoch_reaches(const struct window *window, int member)
{
    return window->is_fenced || epoch_has_locked(window, member) ||
           (window->targets[member] && window->targets[member]->is_started);
}

void epoch_synchronise(struct window *window)
{
    atomic_thread_fence(memory_order_seq_cst);
    progress_wait(window->rank, WAIT_NOT_AT_ALL);
}

static void await_none(struct window *window, const size_t *under_way)
{
    while (*under_way > 0)
        progress_wait(window->rank, WAIT_FOR_LINKS);
}

/* A program may spin on its own window with nothing but flushes, so each serves the others. */
static void flush(struct window *window, const size_t *under_way)
{
    if (*under_way == 0)
        epoch_synchronise(window);
    await_none(window, under_way);
}

void epoch_flush(struct target *target)
{
    flush(target->window, &target->under_way);
}

void epoch_flush_all(struct window *window)
{
    flush(window, &window->under_way);
}

static void acquire(struct target *target, enum lock lock)
{
    struct lock_claim claim = {.lock = lock};

    target->must_unlock = target->is_locking = true;
    if (control_is_in_reach(window_reach(target))) {
        while (!control_try_lock(target, &claim))
            progress_wait(target->window->rank, WAIT_BRIEFLY);
    } else {
        access_signal(target, lock == LOCK_SHARED ? ACCESS_LOCK_SHARED : ACCESS_LOCK_EXCLUSIVE);
        epoch_flush(target);
    }
    target->is_locking = false;
}

static void release(struct target *target)
{
    if (target->must_unlock && control_is_in_reach(target))
        control_unlock(target);
    else if (target->must_unlock)
        access_signal(target, ACCESS_UNLOCK);
    target->must_unlock = false;
}

void epoch_enter(struct target *target)
{
    struct window *window = target->window;

    if (window->locks_all && !window->locks_all_unchecked && !target->must_unlock)
        acquire(target, LOCK_SHARED);
    while (target->is_locking || (target->needs_post && target->posts == 0))
        progress_wait(window->rank, WAIT_FOR_LINKS);
    target->posts -= target->needs_post;
    target->needs_post = false;
}

void epoch_fence(struct window *window)
{
    epoch_flush_all(window);

    struct schedule *schedule = schedule_create(window->rank, window->communicator);
    barrier_among(schedule, window->communicator->group);
    schedule_run(schedule);
}

void epoch_lock(struct target *target, enum lock lock, bool is_checked)
{
    target->lock = lock;
    target->window->lock_count++;
    target->window->is_fenced = false; /* the last fence has opened no epoch after all */
    if (is_checked)
        acquire(target, lock);
}

void epoch_unlock(struct target *target)
{
    await_none(target->window, &target->under_way);
    release(target);
    epoch_flush(target);
    target->lock = LOCK_NONE;
    target->window->lock_count--;
}

/* Memory that is mapped here may be loaded and stored without a call, so it is locked at once. */
void epoch_lock_all(struct window *window, bool is_checked)
{
    const struct group *group = window->communicator->group;

    window->locks_all = true;
    window->is_fenced = false;
    window->locks_all_unchecked = !is_checked;
    epoch_enter(window_target(window, group->own));
    for (int member = 0; window->mapping && is_checked && member < group->size; member++)
        epoch_enter(window_target(window, member));
}

void epoch_unlock_all(struct window *window)
{
    epoch_flush_all(window);
    LIST_FOR_EACH (node, &window->known_targets)
        release(OWNER_OF(node, struct target, node));
    epoch_flush_all(window);
    window->locks_all = false;
}

static bool has_all(struct window *window, const struct group *group)
{
    for (int i = 0; i < group->size; i++)
        if (window_find_member(window, group_world_rank(group, i)) == GROUP_ABSENT)
            return false;
    return true;
}

static struct target *target_in(struct window *window, const struct group *group, int i)
{
    return window_target(window, window_find_member(window, group_world_rank(group, i)));
}

bool epoch_post(struct window *window, const struct group *origins, bool is_checked)
{
    if (!has_all(window, origins))
        return false;
    window->is_posted = true;
    window->completions_due += origins->size;
    for (int i = 0; is_checked && i < origins->size; i++)
        access_signal(target_in(window, origins, i), ACCESS_POST);
    return true;
}

bool epoch_start(struct window *window, struct group *targets, bool is_checked)
{
    if (!has_all(window, targets))
        return false;
    window->started = group_hold(targets);
    for (int i = 0; i < targets->size; i++) {
        struct target *target = target_in(window, targets, i);

        target->is_started = true;
        target->needs_post = is_checked;
        if (window->mapping)
            epoch_enter(target);
    }
    return true;
}

void epoch_complete(struct window *window)
{
    epoch_flush_all(window);
    for (int i = 0; i < window->started->size; i++) {
        struct target *target = target_in(window, window->started, i);

        epoch_enter(target);
        access_signal(target, ACCESS_COMPLETE);
        target->is_started = false;
    }
    epoch_flush_all(window);
    group_release(window->started);
    window->started = NULL;
}

bool epoch_end_exposure(struct window *window, bool waits)
{
    epoch_synchronise(window);
    while (waits && window->completions_due > 0)
        progress_wait(window->rank, WAIT_FOR_LINKS);
    window->is_posted = window->completions_due > 0;
    return !window->is_posted;
}
