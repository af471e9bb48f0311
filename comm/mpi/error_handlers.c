#include "comm/mpi/error_handlers.h"

#include <stdlib.h>

static struct held_handler *find_held(const struct call *call, MPI_Errhandler handle)
{
    return table_get(&call->rank->error_handlers, handle_index(HANDLE_ERROR_HANDLER, handle));
}

bool call_check_error_handler(struct call *call, MPI_Errhandler handle)
{
    return call_check(call,
                      handle == MPI_ERRORS_ARE_FATAL || handle == MPI_ERRORS_RETURN ||
                          handle == MPI_ERRORS_ABORT || handle == MPIR_ERRORS_THROW_EXCEPTIONS ||
                          find_held(call, handle),
                      MPI_ERR_ERRHANDLER, "the handle names none");
}

MPI_Errhandler error_handler_create(struct call *call, int owner, program_function *function)
{
    struct held_handler *held = process_allocate(call->rank->process, sizeof *held);

    *held = (struct held_handler){function, 1, owner};
    return call_add_handle(call, &call->rank->error_handlers, HANDLE_ERROR_HANDLER, held);
}

static bool give_to(struct call *call, MPI_Errhandler handle, struct communicator *holder)
{
    const struct held_handler *held = find_held(call, handle);

    if (!call_check(call, !held || !held->owner || held->owner == handle_null(holder->handle),
                    MPI_ERR_ERRHANDLER, "it was made for another kind of object"))
        return false;
    holder->error_handler = (struct error_handler){handle, held ? held->function : NULL, true};
    return true;
}

bool call_take_error_handler(struct call *call, MPI_Errhandler handle, struct communicator *holder)
{
    if (handle == MPI_ERRHANDLER_NULL)
        handle = error_handler_initial(call->rank->process);
    if (!call_check_error_handler(call, handle) || !give_to(call, handle, holder))
        return false;
    call->communicator = holder;
    return true;
}

void error_handler_set(struct call *call, MPI_Errhandler handle)
{
    give_to(call, handle, call->communicator);
}

MPI_Errhandler error_handler_get(struct call *call)
{
    struct error_handler *handler = &call->communicator->error_handler;
    struct held_handler *held = find_held(call, handler->handle);

    if (held && held->function == handler->function)
        held->holders++;
    else if (handler->function)
        handler->handle =
            error_handler_create(call, handle_null(call->communicator->handle), handler->function);
    return handler->handle;
}

void error_handler_free(struct call *call, MPI_Errhandler handle)
{
    struct held_handler *held = find_held(call, handle);

    if (held && --held->holders == 0) {
        table_remove(&call->rank->error_handlers, handle_index(HANDLE_ERROR_HANDLER, handle));
        free(held);
    }
}
