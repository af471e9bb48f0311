#include "comm/fortran/failure.h"

#include "comm/include/mpi.h"

#include <stdio.h>
#include <stdlib.h>

void fortran_fail(const char *function, const char *cause)
{
    fprintf(stderr, "lama-mpi: %s: %s\n", function, cause);
    PMPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

void *fortran_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);

    if (!memory)
        fortran_fail("the Fortran binding", "there is no memory for a copy of an argument");
    return memory;
}
