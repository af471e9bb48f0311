/* What the library says of the sizes and values that it was built for. */
#ifndef COMM_MPI_ABI_QUERIES_H
#define COMM_MPI_ABI_QUERIES_H

#include "comm/mpi/objects.h"

/* New info objects, with the keys that MPI 5.0 defines. */
struct info *abi_describe_c(struct rank *rank);
struct info *abi_describe_fortran(struct rank *rank);

/* Writes .TRUE. and .FALSE. as LOGICALs of that size. False after it has raised an error. */
bool abi_give_booleans(struct call *call, int size, void *logical_true, void *logical_false);

#endif
