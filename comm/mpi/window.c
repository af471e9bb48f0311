/* A window's life, and the questions about it. */
#include "comm/mpi/objects.h"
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
};

static void take_hints(struct window *window, const struct info *info)
{
    for (size_t i = 0; i < ARRAY_LENGTH(hints); i++) {
        const char *value = info_find(info, hints[i][0]);

        if (value || !info_find(window->info, hints[i][0]))
            info_set(window->rank, window->info, hints[i][0], value ? value : hints[i][1]);
    }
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

static bool is_on_one_node(struct rank *rank, const struct group *group)
{
    for (int member = 0; member < group->size; member++)
        if (process_node_of_rank(rank->process, group_world_rank(group, member)) !=
            process_node_of_rank(rank->process, rank->world_rank))
            return false;
    return true;
}

/* `base` gets the address of the memory, for the flavours that allocate it. */
static int create(struct call call, struct window_plan plan, MPI_Info info, MPI_Comm comm,
                  void *base, MPI_Win *handle)
{
    bool allocates = plan.flavour == WINDOW_ALLOCATED || plan.flavour == WINDOW_SHARED;

    if (!call_find_intracommunicator(&call, comm) || !call_check_info(&call, info) ||
        !call_check(&call, plan.size <= PTRDIFF_MAX, MPI_ERR_SIZE, "it is negative") ||
        !call_check(&call, plan.unit > 0, MPI_ERR_DISP, "the unit is not positive") ||
        !call_check(&call, allocates ? base != NULL : plan.base || plan.size == 0, MPI_ERR_ARG,
                    "a pointer is null") ||
        !call_check_pointer(&call, handle) ||
        !call_check(&call,
                    plan.flavour != WINDOW_SHARED ||
                        is_on_one_node(call.rank, call.communicator->group),
                    MPI_ERR_RMA_SHARED, "the ranks are on several nodes"))
        return call.result;

    struct window *window = window_create(call.rank, communicator_clone(&call), &plan);
    if (!call_check(&call, window != NULL, MPI_ERR_NO_MEM, "a rank cannot get or share the memory"))
        return call.result;
    *handle = window->communicator->handle = handle_make(HANDLE_WINDOW, window->index);
    window->communicator->error_handler.handle = MPI_ERRORS_ARE_FATAL;
    window->model = MPI_WIN_UNIFIED;
    window->info = info_copy(call.rank, NULL);
    take_hints(window, handle_info(call.rank, info));
    if (allocates)
        memcpy(base, &window->base, sizeof window->base);
    return MPI_SUCCESS;
}

int PMPI_Win_create(void *base, MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
                    MPI_Win *win)
{
    return create(CALL_BEGIN(), (struct window_plan){WINDOW_CREATED, base, (size_t)size, disp_unit},
                  info, comm, NULL, win);
}
PUBLIC_NAME(MPI_Win_create);

int PMPI_Win_allocate(MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm, void *baseptr,
                      MPI_Win *win)
{
    return create(CALL_BEGIN(),
                  (struct window_plan){WINDOW_ALLOCATED, NULL, (size_t)size, disp_unit}, info, comm,
                  baseptr, win);
}
PUBLIC_NAME(MPI_Win_allocate);

int PMPI_Win_allocate_shared(MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
                             void *baseptr, MPI_Win *win)
{
    return create(CALL_BEGIN(), (struct window_plan){WINDOW_SHARED, NULL, (size_t)size, disp_unit},
                  info, comm, baseptr, win);
}
PUBLIC_NAME(MPI_Win_allocate_shared);

int PMPI_Win_create_dynamic(MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    return create(CALL_BEGIN(), (struct window_plan){WINDOW_DYNAMIC, NULL, 0, 1}, info, comm, NULL,
                  win);
}
PUBLIC_NAME(MPI_Win_create_dynamic);

int PMPI_Win_free(MPI_Win *win)
{
    struct call call = CALL_BEGIN();
    struct window *window;

    if (!call_check_pointer(&call, win) || !call_find_window(&call, *win, &window) ||
        !call_check(&call,
                    !window->lock_count && !window->locks_all && !window->started &&
                        !window->is_posted,
                    MPI_ERR_RMA_SYNC, "an epoch is still open") ||
        !attributes_delete_all(&call, &call.communicator->attributes, *win))
        return call.result;
    epoch_fence(window);
    drop(window);
    *win = MPI_WIN_NULL;
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Win_free);

static bool find_of_flavour(struct call *call, MPI_Win handle, int flavour, struct window **window)
{
    return call_find_window(call, handle, window) &&
           call_check(call, (*window)->flavour == flavour, MPI_ERR_RMA_FLAVOR,
                      flavour == WINDOW_SHARED ? "it is not shared" : "it is not dynamic");
}

int PMPI_Win_attach(MPI_Win win, void *base, MPI_Aint size)
{
    struct call call = CALL_BEGIN();
    struct window *window;

    if (find_of_flavour(&call, win, WINDOW_DYNAMIC, &window) &&
        call_check(&call, size >= 0, MPI_ERR_SIZE, "it is negative"))
        call_check(&call, window_attach(window, base, (size_t)size), MPI_ERR_RMA_ATTACH,
                   "it overlaps memory that is attached");
    return call.result;
}
PUBLIC_NAME(MPI_Win_attach);

int PMPI_Win_detach(MPI_Win win, const void *base)
{
    struct call call = CALL_BEGIN();
    struct window *window;

    if (find_of_flavour(&call, win, WINDOW_DYNAMIC, &window))
        call_check(&call, window_detach(window, base), MPI_ERR_BASE, "it is not attached");
    return call.result;
}
PUBLIC_NAME(MPI_Win_detach);

/* MPI_PROC_NULL asks for the first member that has any memory. */
int PMPI_Win_shared_query(MPI_Win win, int rank, MPI_Aint *size, int *disp_unit, void *baseptr)
{
    struct call call = CALL_BEGIN();
    struct window *window;
    char *base = NULL;

    if (!find_of_flavour(&call, win, WINDOW_SHARED, &window) ||
        (rank != MPI_PROC_NULL && !call_check_member(&call, call.communicator->group, rank)) ||
        !call_check_pointer(&call, size) || !call_check_pointer(&call, baseptr))
        return call.result;

    int member = rank == MPI_PROC_NULL ? 0 : rank;
    while (rank == MPI_PROC_NULL && window_segment(window, member)->size == 0 &&
           member + 1 < call.communicator->group->size)
        member++;
    if (window_segment(window, member)->size > 0)
        window_find_mapped(window, member, &base);
    memcpy(baseptr, &base, sizeof base);
    *size = (MPI_Aint)window_segment(window, member)->size;
    return call_answer(&call, disp_unit, (int)window_segment(window, member)->unit);
}
PUBLIC_NAME(MPI_Win_shared_query);

int PMPI_Win_get_group(MPI_Win win, MPI_Group *group)
{
    struct call call = CALL_BEGIN();
    struct window *window;

    if (call_find_window(&call, win, &window) && call_check_pointer(&call, group))
        *group = group_give_handle(&call, group_hold(call.communicator->group));
    return call.result;
}
PUBLIC_NAME(MPI_Win_get_group);

int PMPI_Win_set_name(MPI_Win win, const char *win_name)
{
    struct call call = CALL_BEGIN();
    struct window *window;

    return call_find_window(&call, win, &window)
               ? name_set(&call, &call.communicator->name, win_name)
               : call.result;
}
PUBLIC_NAME(MPI_Win_set_name);

int PMPI_Win_get_name(MPI_Win win, char *win_name, int *resultlen)
{
    struct call call = CALL_BEGIN();
    struct window *window;

    return call_find_window(&call, win, &window)
               ? name_get(&call, call.communicator->name, win_name, resultlen)
               : call.result;
}
PUBLIC_NAME(MPI_Win_get_name);

int PMPI_Win_set_info(MPI_Win win, MPI_Info info)
{
    struct call call = CALL_BEGIN();
    struct window *window;

    if (call_find_window(&call, win, &window) && call_check_info(&call, info))
        take_hints(window, handle_info(call.rank, info));
    return call.result;
}
PUBLIC_NAME(MPI_Win_set_info);

int PMPI_Win_get_info(MPI_Win win, MPI_Info *info_used)
{
    struct call call = CALL_BEGIN();
    struct window *window;

    if (call_find_window(&call, win, &window) && call_check_pointer(&call, info_used))
        *info_used = call_add_handle(&call, &call.rank->infos, HANDLE_INFO,
                                     info_copy(call.rank, window->info));
    return call.result;
}
PUBLIC_NAME(MPI_Win_get_info);
