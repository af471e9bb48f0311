/* The operations of reductions. */
#include "comm/mpi/objects.h"

#include <stdlib.h>

static bool find(struct call *call, MPI_Op handle, struct operation *operation)
{
    const struct operation *own =
        table_get(&call->rank->operations, handle_index(HANDLE_OPERATION, handle));
    enum operation_kind kind = handle_operation_kind(handle);

    *operation = own ? *own : (struct operation){kind, kind < OPERATION_REPLACE, NULL};
    return call_check(call, own || kind, MPI_ERR_OP, "the handle names none");
}

bool call_find_operation(struct call *call, MPI_Op handle, const struct datatype *type,
                         struct operation *operation)
{
    return find(call, handle, operation) &&
           call_check(call, operation->function || operation_is_defined(operation->kind, type),
                      MPI_ERR_OP, "it is not defined for this datatype");
}

int PMPI_Op_create(MPI_User_function *user_fn, int commute, MPI_Op *op)
{
    struct call call = CALL_BEGIN();

    if (!call_check(&call, user_fn && op, MPI_ERR_ARG, "a pointer is null"))
        return call.result;

    struct operation *operation = process_allocate(call.rank->process, sizeof *operation);
    *operation = (struct operation){OPERATION_OF_PROGRAM, commute, (program_function *)user_fn};
    *op = call_add_handle(&call, &call.rank->operations, HANDLE_OPERATION, operation);
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Op_create);

/* A schedule has its own copy. */
int PMPI_Op_free(MPI_Op *op)
{
    struct call call = CALL_BEGIN();

    if (!call_check_pointer(&call, op))
        return call.result;

    uint32_t index = handle_index(HANDLE_OPERATION, *op);
    struct operation *operation = table_get(&call.rank->operations, index);
    if (call_check(&call, operation != NULL, MPI_ERR_OP, "it is none of the program's")) {
        table_remove(&call.rank->operations, index);
        free(operation);
        *op = MPI_OP_NULL;
    }
    return call.result;
}
PUBLIC_NAME(MPI_Op_free);

int PMPI_Op_commutative(MPI_Op op, int *commute)
{
    struct call call = CALL_BEGIN();
    struct operation operation;

    return find(&call, op, &operation) ? call_answer(&call, commute, operation.commutes)
                                       : call.result;
}
PUBLIC_NAME(MPI_Op_commutative);

int PMPI_Reduce_local(const void *inbuf, void *inoutbuf, int count, MPI_Datatype datatype,
                      MPI_Op op)
{
    struct call call = CALL_BEGIN();
    struct operation operation;
    struct data left;
    struct data right;

    if (call_find_data(&call, inbuf, count, datatype, &left) &&
        call_find_data(&call, inoutbuf, count, datatype, &right) &&
        call_find_operation(&call, op, left.type, &operation))
        operation_apply(&operation, &left, &right, &right);
    return call.result;
}
PUBLIC_NAME(MPI_Reduce_local);
