/* Error handlers. A communicator or a window keeps its own copy of one, so the program's handles
 * alone decide how long an entry in the table lasts. */
#include "comm/mpi/objects.h"

#include <stdlib.h>

static struct held_handler *find_held(const struct call *call, MPI_Errhandler handle)
{
    return table_get(&call->rank->error_handlers, handle_index(HANDLE_ERROR_HANDLER, handle));
}

static bool check_handler(struct call *call, MPI_Errhandler handle)
{
    return call_check(call,
                      handle == MPI_ERRORS_ARE_FATAL || handle == MPI_ERRORS_RETURN ||
                          handle == MPI_ERRORS_ABORT || find_held(call, handle),
                      MPI_ERR_ARG, "the handle names no error handler");
}

static int create(struct call call, program_function *function, MPI_Errhandler *handle)
{
    if (!call_check(&call, function && handle, MPI_ERR_ARG, "a pointer is null"))
        return call.result;

    struct held_handler *held = process_allocate(call.rank->process, sizeof *held);
    *held = (struct held_handler){function, 1};
    *handle = call_add_handle(&call, &call.rank->error_handlers, HANDLE_ERROR_HANDLER, held);
    return MPI_SUCCESS;
}

static int set(struct call *call, MPI_Errhandler handle)
{
    const struct held_handler *held = find_held(call, handle);

    if (check_handler(call, handle))
        call->communicator->error_handler =
            (struct error_handler){handle, held ? held->function : NULL};
    return call->result;
}

static int get(struct call *call, MPI_Errhandler *handle)
{
    struct error_handler *handler = &call->communicator->error_handler;
    struct held_handler *held = find_held(call, handler->handle);

    if (!call_check_pointer(call, handle))
        return call->result;
    if (held && held->function == handler->function)
        held->holders++;
    else if (handler->function)
        create(*call, handler->function, &handler->handle);
    return call_answer(call, handle, handler->handle);
}

int PMPI_Comm_create_errhandler(MPI_Comm_errhandler_function *function, MPI_Errhandler *errhandler)
{
    return create(CALL_BEGIN(), (program_function *)function, errhandler);
}
PUBLIC_NAME(MPI_Comm_create_errhandler);

int PMPI_Win_create_errhandler(MPI_Win_errhandler_function *function, MPI_Errhandler *errhandler)
{
    return create(CALL_BEGIN(), (program_function *)function, errhandler);
}
PUBLIC_NAME(MPI_Win_create_errhandler);

int PMPI_Comm_set_errhandler(MPI_Comm comm, MPI_Errhandler errhandler)
{
    struct call call = CALL_BEGIN();

    return call_find_communicator(&call, comm) ? set(&call, errhandler) : call.result;
}
PUBLIC_NAME(MPI_Comm_set_errhandler);

int PMPI_Win_set_errhandler(MPI_Win win, MPI_Errhandler errhandler)
{
    struct call call = CALL_BEGIN();
    struct window *window;

    return call_find_window(&call, win, &window) ? set(&call, errhandler) : call.result;
}
PUBLIC_NAME(MPI_Win_set_errhandler);

int PMPI_Comm_get_errhandler(MPI_Comm comm, MPI_Errhandler *errhandler)
{
    struct call call = CALL_BEGIN();

    return call_find_communicator(&call, comm) ? get(&call, errhandler) : call.result;
}
PUBLIC_NAME(MPI_Comm_get_errhandler);

int PMPI_Win_get_errhandler(MPI_Win win, MPI_Errhandler *errhandler)
{
    struct call call = CALL_BEGIN();
    struct window *window;

    return call_find_window(&call, win, &window) ? get(&call, errhandler) : call.result;
}
PUBLIC_NAME(MPI_Win_get_errhandler);

int PMPI_Comm_call_errhandler(MPI_Comm comm, int errorcode)
{
    struct call call = CALL_BEGIN();

    if (call_find_communicator(&call, comm))
        call_raise(call, errorcode, "raised by the program");
    return call.result;
}
PUBLIC_NAME(MPI_Comm_call_errhandler);

int PMPI_Win_call_errhandler(MPI_Win win, int errorcode)
{
    struct call call = CALL_BEGIN();
    struct window *window;

    if (call_find_window(&call, win, &window))
        call_raise(call, errorcode, "raised by the program");
    return call.result;
}
PUBLIC_NAME(MPI_Win_call_errhandler);

int PMPI_Errhandler_free(MPI_Errhandler *errhandler)
{
    struct call call = CALL_BEGIN();

    if (!call_check_pointer(&call, errhandler) || !check_handler(&call, *errhandler))
        return call.result;

    struct held_handler *held = find_held(&call, *errhandler);
    if (held && --held->holders == 0) {
        table_remove(&call.rank->error_handlers, handle_index(HANDLE_ERROR_HANDLER, *errhandler));
        free(held);
    }
    *errhandler = MPI_ERRHANDLER_NULL;
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Errhandler_free);
