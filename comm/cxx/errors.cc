/* Error handlers and exceptions. The C library treats ERRORS_THROW_EXCEPTIONS like ERRORS_RETURN,
 * so no exception passes through it. */
#include "comm/cxx/communicators.h"
#include "comm/cxx/file.h"
#include "comm/cxx/win.h"

namespace MPI {

thread_local bool has_handled_failure;

template <class Handle>
static void throw_or_call(Handle handle, int code, int (*get_handler)(Handle, MPI_Errhandler *),
                          int (*call_handler)(Handle, int))
{
    MPI_Errhandler handler;

    if (get_handler(handle, &handler) != MPI_SUCCESS) {
        /* The handle is invalid. That error has gone to COMM_WORLD's handler already. */
        if (PMPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler) != MPI_SUCCESS)
            return;
        call_handler = nullptr;
    }
    if (handler == MPIR_ERRORS_THROW_EXCEPTIONS)
        throw Exception(code);
    PMPI_Errhandler_free(&handler);
    if (call_handler && !has_handled_failure)
        call_handler(handle, code);
    has_handled_failure = false;
}

void Comm::Call_errhandler(int code) const
{
    throw_or_call(handle == MPI_COMM_NULL ? MPI_COMM_WORLD : handle, code, PMPI_Comm_get_errhandler,
                  MPI_Comm_call_errhandler);
}

void File::Call_errhandler(int code) const
{
    throw_or_call(handle, code, PMPI_File_get_errhandler, MPI_File_call_errhandler);
}

void Win::Call_errhandler(int code) const
{
    if (handle == MPI_WIN_NULL)
        MPIR_Call_world_errhand(code);
    else
        throw_or_call(handle, code, PMPI_Win_get_errhandler, MPI_Win_call_errhandler);
}

void MPIR_Call_world_errhand(int code)
{
    Intracomm(MPI_COMM_WORLD).Call_errhandler(code);
}

void check(const Comm *comm, int code)
{
    if (code != MPI_SUCCESS)
        comm->Call_errhandler(code);
}

void check(const File *file, int code)
{
    if (code != MPI_SUCCESS)
        file->Call_errhandler(code);
}

void check(const Win *win, int code)
{
    if (code != MPI_SUCCESS)
        win->Call_errhandler(code);
}

void check(const void *, int code)
{
    if (code != MPI_SUCCESS)
        MPIR_Call_world_errhand(code);
}

} // namespace MPI
