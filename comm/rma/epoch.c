#include "comm/rma/epoch.h"

#include "comm/coll/collectives.h"
#include "comm/core/progress.h"
#include "comm/rma/access.h"

#include <stdatomic.h>
#include <stdlib.h>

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

/* A program may spin on its own window with nothing but flushes, so each serves the others. */
static void wait_for_none(struct window *window, const size_t *under_way)
{
    if (*under_way == 0)
        epoch_synchronise(window);
    while (*under_way > 0)
        progress_wait(window->rank, WAIT_FOR_LINKS);
}

void epoch_flush(struct target *target)
{
    wait_for_none(target->window, &target->under_way);
}

void epoch_flush_all(struct window *window)
{
    wait_for_none(window, &window->under_way);
}

static void acquire(struct target *target, enum lock lock)
{
    access_signal(target, lock == LOCK_SHARED ? ACCESS_LOCK_SHARED : ACCESS_LOCK_EXCLUSIVE);
    target->must_unlock = true;
    epoch_flush(target);
}

static void release(struct target *target)
{
    if (target->must_unlock)
        access_signal(target, ACCESS_UNLOCK);
    target->must_unlock = false;
}

void epoch_enter(struct target *target)
{
    struct window *window = target->window;

    if (window->locks_all && !window->locks_all_unchecked && !target->must_unlock)
        acquire(target, LOCK_SHARED);
    while (target->needs_post && target->posts == 0)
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
    epoch_flush(target);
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

/* The group's ranks as members of the window, or NULL. The caller frees them. */
static int *find_members(const struct window *window, const struct group *group)
{
    int *index = group_index(window->rank, window->communicator->group);
    int *members = process_allocate(window->rank->process, (size_t)group->size * sizeof(int));

    for (int i = 0; members && i < group->size; i++) {
        if ((members[i] = index[group_world_rank(group, i)]) == GROUP_ABSENT) {
            free(members);
            members = NULL;
        }
    }
    free(index);
    return members;
}

bool epoch_post(struct window *window, const struct group *origins, bool is_checked)
{
    int *members = find_members(window, origins);

    if (!members)
        return false;
    window->is_posted = true;
    window->completions_due += origins->size;
    for (int i = 0; is_checked && i < origins->size; i++)
        access_signal(window_target(window, members[i]), ACCESS_POST);
    free(members);
    return true;
}

bool epoch_start(struct window *window, struct group *targets, bool is_checked)
{
    int *members = find_members(window, targets);

    if (!members)
        return false;
    window->started = group_hold(targets);
    for (int i = 0; i < targets->size; i++) {
        struct target *target = window_target(window, members[i]);

        target->is_started = true;
        target->needs_post = is_checked;
        if (window->mapping)
            epoch_enter(target);
    }
    free(members);
    return true;
}

void epoch_complete(struct window *window)
{
    epoch_flush_all(window);
    LIST_FOR_EACH (node, &window->known_targets) {
        struct target *target = OWNER_OF(node, struct target, node);

        if (target->is_started) {
            epoch_enter(target);
            access_signal(target, ACCESS_COMPLETE);
            target->is_started = false;
        }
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
