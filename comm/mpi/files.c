#include "comm/mpi/files.h"

bool call_find_file(struct call *call, MPI_File handle)
{
    return call_check(call, handle == MPI_FILE_NULL, MPI_ERR_FILE, "the handle names none");
}

/* A file's errors are returned by default, and many programs never look at them. */
int call_refuse_files(struct call *call)
{
    fprintf(stderr, "lama-mpi: rank %d: %s: this library has no MPI-IO\n", call->rank->world_rank,
            call->function + 1);
    return call->result = MPI_ERR_UNSUPPORTED_OPERATION;
}
