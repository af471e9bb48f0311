/* The synchronisation of one-sided operations. */
#include "comm/mpi/objects.h"
#include "comm/rma/epoch.h"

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

int PMPI_Win_fence(int assertion, MPI_Win win)
{
    struct call call = CALL_BEGIN();
    struct window *window;

    if (!call_find_window(&call, win, &window) ||
        !check_assertion(&call, assertion,
                         MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE |
                             MPI_MODE_NOSUCCEED) ||
        !check_no_access_epoch(&call, window))
        return call.result;
    epoch_fence(window);
    window->is_fenced = !(assertion & MPI_MODE_NOSUCCEED);
    return report_refusal(&call, window);
}
PUBLIC_NAME(MPI_Win_fence);

#define STRANGERS "it has ranks that the window has not"

int PMPI_Win_post(MPI_Group group, int assertion, MPI_Win win)
{
    struct call call = CALL_BEGIN();
    struct window *window;
    struct group *origins;

    if (call_find_window(&call, win, &window) && call_find_group(&call, group, &origins) &&
        check_assertion(&call, assertion, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT) &&
        check_place(&call, !window->is_posted, "it is posted already"))
        call_check(&call, epoch_post(window, origins, !(assertion & MPI_MODE_NOCHECK)),
                   MPI_ERR_GROUP, STRANGERS);
    return call.result;
}
PUBLIC_NAME(MPI_Win_post);

int PMPI_Win_start(MPI_Group group, int assertion, MPI_Win win)
{
    struct call call = CALL_BEGIN();
    struct window *window;
    struct group *targets;

    if (call_find_window(&call, win, &window) && call_find_group(&call, group, &targets) &&
        check_assertion(&call, assertion, MPI_MODE_NOCHECK) && check_no_access_epoch(&call, window))
        call_check(&call, epoch_start(window, targets, !(assertion & MPI_MODE_NOCHECK)),
                   MPI_ERR_GROUP, STRANGERS);
    return call.result;
}
PUBLIC_NAME(MPI_Win_start);

int PMPI_Win_complete(MPI_Win win)
{
    struct call call = CALL_BEGIN();
    struct window *window;

    if (!call_find_window(&call, win, &window) ||
        !check_place(&call, window->started != NULL, "it is not started"))
        return call.result;
    epoch_complete(window);
    return report_refusal(&call, window);
}
PUBLIC_NAME(MPI_Win_complete);

static int end_exposure(struct call call, MPI_Win win, bool waits, int *flag)
{
    struct window *window;

    if (call_find_window(&call, win, &window) &&
        check_place(&call, window->is_posted, "it is not posted") &&
        call_check_pointer(&call, flag))
        *flag = epoch_end_exposure(window, waits);
    return call.result;
}

int PMPI_Win_wait(MPI_Win win)
{
    return end_exposure(CALL_BEGIN(), win, true, &(int){0});
}
PUBLIC_NAME(MPI_Win_wait);

int PMPI_Win_test(MPI_Win win, int *flag)
{
    return end_exposure(CALL_BEGIN(), win, false, flag);
}
PUBLIC_NAME(MPI_Win_test);

/* NULL after an error, and for MPI_PROC_NULL. */
static struct target *find_target(struct call *call, MPI_Win win, int member)
{
    struct window *window;

    return call_find_window(call, win, &window) && member != MPI_PROC_NULL &&
                   call_check_member(call, call->communicator->group, member)
               ? window_target(window, member)
               : NULL;
}

int PMPI_Win_lock(int lock_type, int rank, int assertion, MPI_Win win)
{
    struct call call = CALL_BEGIN();
    struct target *target = find_target(&call, win, rank);

    if (target &&
        call_check(&call, lock_type == MPI_LOCK_SHARED || lock_type == MPI_LOCK_EXCLUSIVE,
                   MPI_ERR_LOCKTYPE, "it is neither shared nor exclusive") &&
        check_assertion(&call, assertion, MPI_MODE_NOCHECK) &&
        check_place(&call, !epoch_has_locked(target->window, rank) && !target->window->started,
                    "another epoch is open"))
        epoch_lock(target, lock_type == MPI_LOCK_SHARED ? LOCK_SHARED : LOCK_EXCLUSIVE,
                   !(assertion & MPI_MODE_NOCHECK));
    return call.result;
}
PUBLIC_NAME(MPI_Win_lock);

int PMPI_Win_unlock(int rank, MPI_Win win)
{
    struct call call = CALL_BEGIN();
    struct target *target = find_target(&call, win, rank);

    if (!target || !check_place(&call, target->lock != LOCK_NONE, "that rank is not locked"))
        return call.result;
    epoch_unlock(target);
    return report_refusal(&call, target->window);
}
PUBLIC_NAME(MPI_Win_unlock);

int PMPI_Win_lock_all(int assertion, MPI_Win win)
{
    struct call call = CALL_BEGIN();
    struct window *window;

    if (call_find_window(&call, win, &window) &&
        check_assertion(&call, assertion, MPI_MODE_NOCHECK) && check_no_access_epoch(&call, window))
        epoch_lock_all(window, !(assertion & MPI_MODE_NOCHECK));
    return call.result;
}
PUBLIC_NAME(MPI_Win_lock_all);

int PMPI_Win_unlock_all(MPI_Win win)
{
    struct call call = CALL_BEGIN();
    struct window *window;

    if (!call_find_window(&call, win, &window) ||
        !check_place(&call, window->locks_all, "MPI_Win_lock_all was not called"))
        return call.result;
    epoch_unlock_all(window);
    return report_refusal(&call, window);
}
PUBLIC_NAME(MPI_Win_unlock_all);

/* An access completes at both ends at once, so the local flushes are the same. */
static int flush(struct call call, int member, MPI_Win win)
{
    struct target *target = find_target(&call, win, member);

    if (!target ||
        !check_place(&call, epoch_has_locked(target->window, member), "that rank is not locked"))
        return call.result;
    epoch_flush(target);
    return report_refusal(&call, target->window);
}

static int flush_all(struct call call, MPI_Win win)
{
    struct window *window;

    if (!call_find_window(&call, win, &window) ||
        !check_place(&call, window->locks_all || window->lock_count, "no rank is locked"))
        return call.result;
    epoch_flush_all(window);
    return report_refusal(&call, window);
}

int PMPI_Win_flush(int rank, MPI_Win win)
{
    return flush(CALL_BEGIN(), rank, win);
}
PUBLIC_NAME(MPI_Win_flush);

int PMPI_Win_flush_local(int rank, MPI_Win win)
{
    return flush(CALL_BEGIN(), rank, win);
}
PUBLIC_NAME(MPI_Win_flush_local);

int PMPI_Win_flush_all(MPI_Win win)
{
    return flush_all(CALL_BEGIN(), win);
}
PUBLIC_NAME(MPI_Win_flush_all);

int PMPI_Win_flush_local_all(MPI_Win win)
{
    return flush_all(CALL_BEGIN(), win);
}
PUBLIC_NAME(MPI_Win_flush_local_all);

int PMPI_Win_sync(MPI_Win win)
{
    struct call call = CALL_BEGIN();
    struct window *window;

    if (call_find_window(&call, win, &window))
        epoch_synchronise(window);
    return call.result;
}
PUBLIC_NAME(MPI_Win_sync);
