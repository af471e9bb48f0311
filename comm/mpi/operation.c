#include "comm/mpi/operation.h"

#include <stdlib.h>

bool call_find_any_operation(struct call *call, MPI_Op handle, struct operation *operation)
{
    const struct operation *own =
        table_get(&call->rank->operations, handle_index(HANDLE_OPERATION, handle));
    enum operation_kind kind = handle_operation_kind(handle);

    *operation =
        own ? *own : (struct operation){.kind = kind, .commutes = kind < OPERATION_REPLACE};
    return call_check(call, own || kind, MPI_ERR_OP, "the handle names none");
}

bool call_find_operation(struct call *call, MPI_Op handle, const struct datatype *type,
                         struct operation *operation)
{
    return call_find_any_operation(call, handle, operation) &&
           call_check(call, operation->function || operation_is_defined(operation->kind, type),
                      MPI_ERR_OP, "it is not defined for this datatype");
}

MPI_Op operations_create(struct call *call, program_function *function, bool commutes)
{
    struct operation *operation = process_allocate(call->rank->process, sizeof *operation);

    *operation = (struct operation){OPERATION_OF_PROGRAM, commutes, call->is_large, function};
    return call_add_handle(call, &call->rank->operations, HANDLE_OPERATION, operation);
}

void operations_free(struct call *call, MPI_Op *op)
{
    uint32_t index = handle_index(HANDLE_OPERATION, *op);
    struct operation *operation = table_get(&call->rank->operations, index);

    if (call_check(call, operation != NULL, MPI_ERR_OP, "it is none of the program's")) {
        table_remove(&call->rank->operations, index);
        free(operation);
        *op = MPI_OP_NULL;
    }
}

void operations_apply(struct call *call, MPI_Op handle, const struct data *left,
                      const struct data *right)
{
    struct operation operation;

    if (call_find_operation(call, handle, left->type, &operation))
        operation_apply(&operation, left, right, right);
}
