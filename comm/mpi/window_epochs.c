#include "comm/mpi/window_epochs.h"

static bool check_place(struct call *call, bool is_right, const char *cause)
{
    return call_check(call, is_right, MPI_ERR_RMA_SYNC, cause);
}

static bool check_no_access_epoch(struct call *call, const struct window *window)
{
    return check_place(call, !window->locks_all && !window->lock_count && !window->started,
                       "another epoch is open");
}

static bool check_assertion(struct call *call, int assertion, int allowed)
{
    return call_check(call, !(assertion & ~allowed), MPI_ERR_ASSERT, "it is not one for this call");
}

/* Only its target can tell that an access to a dynamic window is out of range. */
static int report_refusal(struct call *call, struct window *window)
{
    bool was_refused = window->was_refused;

    window->was_refused = false;
    call_check(call, !was_refused, MPI_ERR_RMA_RANGE,
               "an access was to memory that is not attached");
    return call->result;
}

int epochs_fence(struct call *call, struct window *window, int assertion)
{
    if (!check_assertion(call, assertion,
                         MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE |
                             MPI_MODE_NOSUCCEED) ||
        !check_no_access_epoch(call, window))
        return call->result;
    epoch_fence(window);
    window->is_fenced = !(assertion & MPI_MODE_NOSUCCEED);
    return report_refusal(call, window);
}

#define STRANGERS "it has ranks that the window has not"

void epochs_post(struct call *call, struct window *window, struct group *origins, int assertion)
{
    if (check_assertion(call, assertion, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT) &&
        check_place(call, !window->is_posted, "it is posted already"))
        call_check(call, epoch_post(window, origins, !(assertion & MPI_MODE_NOCHECK)),
                   MPI_ERR_GROUP, STRANGERS);
}

void epochs_start(struct call *call, struct window *window, struct group *targets, int assertion)
{
    if (check_assertion(call, assertion, MPI_MODE_NOCHECK) && check_no_access_epoch(call, window))
        call_check(call, epoch_start(window, targets, !(assertion & MPI_MODE_NOCHECK)),
                   MPI_ERR_GROUP, STRANGERS);
}

int epochs_complete(struct call *call, struct window *window)
{
    if (!check_place(call, window->started != NULL, "it is not started"))
        return call->result;
    epoch_complete(window);
    return report_refusal(call, window);
}

bool call_check_posted(struct call *call, const struct window *window)
{
    return check_place(call, window->is_posted, "it is not posted");
}

bool call_find_target(struct call *call, struct window *window, int member, struct target **target)
{
    if (member != MPI_PROC_NULL && !call_check_member(call, call->communicator->group, member))
        return false;
    *target = member == MPI_PROC_NULL ? NULL : window_target(window, member);
    return true;
}

void epochs_lock(struct call *call, struct target *target, int lock_type, int assertion)
{
    if (target &&
        call_check(call, lock_type == MPI_LOCK_SHARED || lock_type == MPI_LOCK_EXCLUSIVE,
                   MPI_ERR_LOCKTYPE, "it is neither shared nor exclusive") &&
        check_assertion(call, assertion, MPI_MODE_NOCHECK) &&
        check_place(call,
                    !epoch_has_locked(target->window, target->member) && !target->window->started,
                    "another epoch is open"))
        epoch_lock(target, lock_type == MPI_LOCK_SHARED ? LOCK_SHARED : LOCK_EXCLUSIVE,
                   !(assertion & MPI_MODE_NOCHECK));
}

int epochs_unlock(struct call *call, struct target *target)
{
    if (!target || !check_place(call, target->lock != LOCK_NONE, "that rank is not locked"))
        return call->result;
    epoch_unlock(target);
    return report_refusal(call, target->window);
}

void epochs_lock_all(struct call *call, struct window *window, int assertion)
{
    if (check_assertion(call, assertion, MPI_MODE_NOCHECK) && check_no_access_epoch(call, window))
        epoch_lock_all(window, !(assertion & MPI_MODE_NOCHECK));
}

int epochs_unlock_all(struct call *call, struct window *window)
{
    if (!check_place(call, window->locks_all, "MPI_Win_lock_all was not called"))
        return call->result;
    epoch_unlock_all(window);
    return report_refusal(call, window);
}

int epochs_flush(struct call *call, struct target *target)
{
    if (!target || !check_place(call, epoch_has_locked(target->window, target->member),
                                "that rank is not locked"))
        return call->result;
    epoch_flush(target);
    return report_refusal(call, target->window);
}

int epochs_flush_all(struct call *call, struct window *window)
{
    if (!check_place(call, window->locks_all || window->lock_count, "no rank is locked"))
        return call->result;
    epoch_flush_all(window);
    return report_refusal(call, window);
}
