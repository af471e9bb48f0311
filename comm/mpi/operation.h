/* The operations of reductions. */
#ifndef COMM_MPI_OPERATION_H
#define COMM_MPI_OPERATION_H

#include "comm/mpi/objects.h"

bool call_find_any_operation(struct call *call, MPI_Op handle, struct operation *operation);
MPI_Op operations_create(struct call *call, program_function *function, bool commutes);

/* A schedule has its own copy. */
void operations_free(struct call *call, MPI_Op *op);

/* The result takes the place of the right operand. */
void operations_apply(struct call *call, MPI_Op handle, const struct data *left,
                      const struct data *right);

#endif
