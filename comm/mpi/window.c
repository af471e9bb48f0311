#include "comm/mpi/window.h"

#include "comm/coll/levels.h"
#include "comm/rma/epoch.h"
#include "common/text.h"

_Static_assert(MPI_WIN_FLAVOR_CREATE == WINDOW_CREATED &&
                   MPI_WIN_FLAVOR_ALLOCATE == WINDOW_ALLOCATED &&
                   MPI_WIN_FLAVOR_DYNAMIC == WINDOW_DYNAMIC &&
                   MPI_WIN_FLAVOR_SHARED == WINDOW_SHARED,
               "a flavour goes to the program as it is");

/* The standard's hints, with their defaults. Each only permits something, so a window keeps to them
 * without doing anything about them. */
static const char *const hints[][2] = {
    {"no_locks", "false"},
    {"accumulate_ordering", "rar,raw,war,waw"},
    {"accumulate_ops", "same_op_no_op"},
    {"same_size", "false"},
    {"same_disp_unit", "false"},
    {"alloc_shared_noncontig", "false"},
    {"mpi_accumulate_granularity", "0"},
};

void windows_take_hints(struct window *window, const struct info *info)
{
    for (size_t i = 0; i < ARRAY_LENGTH(hints); i++) {
        const char *value = info_find(info, hints[i][0]);

        if (value || !info_find(window->info, hints[i][0]))
            info_set(window->rank, window->info, hints[i][0], value ? value : hints[i][1]);
    }
    info_set(window->rank, window->info, "mpi_memory_alloc_kinds", "mpi,system");
}

bool call_find_window(struct call *call, MPI_Win handle, struct window **window)
{
    *window = table_get(&call->rank->windows, handle_index(HANDLE_WINDOW, handle));
    call->communicator = *window ? (*window)->communicator : NULL;
    return call_check(call, *window != NULL, MPI_ERR_WIN, "the handle names none");
}

static void drop(void *object)
{
    struct window *window = object;

    attributes_drop(&window->communicator->attributes);
    info_destroy(window->info);
    window_destroy(window);
}

void windows_clear(struct rank *rank)
{
    table_clear(&rank->windows, drop);
}

int windows_create(struct call *call, struct window_plan plan, const struct info *info, void *base,
                   MPI_Win *handle)
{
    if (!call_check(call,
                    plan.flavour != WINDOW_SHARED ||
                        levels_is_near(call->rank, call->communicator->group),
                    MPI_ERR_RMA_SHARED, "the ranks are on several nodes"))
        return call->result;

    struct window *window = window_create(call->rank, communicator_clone(call), &plan);
    if (!call_check(call, window != NULL, MPI_ERR_NO_MEM, "a rank cannot get or share the memory"))
        return call->result;
    *handle = window->communicator->handle = handle_make(HANDLE_WINDOW, window->index);
    window->communicator->error_handler.handle = MPI_ERRORS_ARE_FATAL;
    window->model = MPI_WIN_UNIFIED;
    window->info = info_copy(call->rank, NULL);
    windows_take_hints(window, info);
    if (base)
        memcpy(base, &window->base, sizeof window->base);
    return MPI_SUCCESS;
}

void windows_free(struct call *call, struct window *window)
{
    if (!call_check(call,
                    !window->lock_count && !window->locks_all && !window->started &&
                        !window->is_posted,
                    MPI_ERR_RMA_SYNC, "an epoch is still open") ||
        !attributes_delete_all(call, &window->communicator->attributes,
                               window->communicator->handle))
        return;
    epoch_fence(window);
    drop(window);
}

bool call_check_dynamic(struct call *call, const struct window *window)
{
    return call_check(call, window->flavour == WINDOW_DYNAMIC, MPI_ERR_RMA_FLAVOR,
                      "it is not dynamic");
}

void windows_query_shared(struct call *call, struct window *window, int rank, MPI_Aint *size,
                          int *disp_unit, void *baseptr)
{
    char *base = NULL;

    if (rank != MPI_PROC_NULL && !call_check_member(call, call->communicator->group, rank))
        return;

    int member = rank == MPI_PROC_NULL ? 0 : rank;
    while (rank == MPI_PROC_NULL && window_segment(window, member)->size == 0 &&
           member + 1 < call->communicator->group->size)
        member++;
    if (window_segment(window, member)->size == 0 || !window_find_mapped(window, member, &base))
        base = NULL;
    memcpy(baseptr, &base, sizeof base);
    *size = base ? (MPI_Aint)window_segment(window, member)->size : 0;
    *disp_unit = (int)window_segment(window, member)->unit;
}
