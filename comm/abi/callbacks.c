#include "comm/abi/callbacks.h"

#include "comm/abi/values.h"

#include <string.h>

enum {
    ABI_DUP_FN = 1
};

/* The types as the program has them. */
typedef void operation(void *in, void *in_and_out, void *count, abi_handle *type);
typedef void error_handler(abi_handle *handle, int *code, ...);
typedef int copy_attribute(abi_handle owner, int key, void *state, void *value, void *copy,
                           int *flag);
typedef int delete_attribute(abi_handle owner, int key, void *value, void *state);
typedef int query_request(void *state, struct abi_status *status);
typedef int data_conversion(void *in_memory, abi_handle type, int count, void *in_file,
                            MPI_Offset position, void *state);
typedef int large_data_conversion(void *in_memory, abi_handle type, MPI_Count count, void *in_file,
                                  MPI_Offset position, void *state);
typedef int data_extent(abi_handle type, MPI_Aint *extent, void *state);
typedef void event(void *instance, void *registration, int safety, void *state);
typedef void event_free(void *registration, int safety, void *state);
typedef void dropped_events(MPI_Count count, void *registration, int source, int safety,
                            void *state);

/* The library's handles of these kinds all differ, so at most one conversion changes anything. */
static abi_handle owner_to_abi(int handle)
{
    return datatype_to_abi(session_to_abi(window_to_abi(communicator_to_abi(handle))));
}

int adapt_operation(program_function *function, const union argument *arguments)
{
    abi_handle type = datatype_to_abi(*(MPI_Datatype *)arguments[3].pointer);

    ((operation *)function)(arguments[0].pointer, arguments[1].pointer, arguments[2].pointer,
                            &type);
    return MPI_SUCCESS;
}

static int call_error_handler(program_function *function, abi_handle handle, int *code)
{
    int abi_code = result_to_abi(*code);

    ((error_handler *)function)(&handle, &abi_code);
    *code = (int)error_to_native(abi_code);
    return MPI_SUCCESS;
}

int adapt_error_handler(program_function *function, const union argument *arguments)
{
    return call_error_handler(function, owner_to_abi(*(int *)arguments[0].pointer),
                              arguments[1].pointer);
}

int adapt_file_error_handler(program_function *function, const union argument *arguments)
{
    MPI_File file = *(MPI_File *)arguments[0].pointer;

    return call_error_handler(function, file_to_abi((intptr_t)file), arguments[1].pointer);
}

int adapt_copy_attribute(program_function *function, const union argument *arguments)
{
    if ((intptr_t)function != ABI_DUP_FN)
        return (int)error_to_native(((copy_attribute *)function)(
            owner_to_abi(arguments[0].integer), arguments[1].integer, arguments[2].pointer,
            arguments[3].pointer, arguments[4].pointer, arguments[5].pointer));
    memcpy(arguments[4].pointer, &arguments[3].pointer, sizeof(void *));
    *(int *)arguments[5].pointer = true;
    return MPI_SUCCESS;
}

int adapt_delete_attribute(program_function *function, const union argument *arguments)
{
    return (int)error_to_native(
        ((delete_attribute *)function)(owner_to_abi(arguments[0].integer), arguments[1].integer,
                                       arguments[2].pointer, arguments[3].pointer));
}

int adapt_query_request(program_function *function, const union argument *arguments)
{
    MPI_Status *status = arguments[1].pointer;
    struct abi_status given = {UNWRITTEN, UNWRITTEN, .error = UNWRITTEN};

    status_to_abi(status, &given);

    int result = ((query_request *)function)(arguments[0].pointer, &given);
    *status = status_to_native(&given);
    return (int)error_to_native(result);
}

int adapt_free_request(program_function *function, const union argument *arguments)
{
    return (int)error_to_native(((MPI_Grequest_free_function *)function)(arguments[0].pointer));
}

int adapt_cancel_request(program_function *function, const union argument *arguments)
{
    return (int)error_to_native(
        ((MPI_Grequest_cancel_function *)function)(arguments[0].pointer, arguments[1].integer));
}

int adapt_data_conversion(program_function *function, const union argument *arguments)
{
    return (int)error_to_native(((data_conversion *)function)(
        arguments[0].pointer, datatype_to_abi(arguments[1].integer), arguments[2].integer,
        arguments[3].pointer, arguments[4].wide_integer, arguments[5].pointer));
}

int adapt_large_data_conversion(program_function *function, const union argument *arguments)
{
    return (int)error_to_native(((large_data_conversion *)function)(
        arguments[0].pointer, datatype_to_abi(arguments[1].integer), arguments[2].wide_integer,
        arguments[3].pointer, arguments[4].wide_integer, arguments[5].pointer));
}

int adapt_data_extent(program_function *function, const union argument *arguments)
{
    return (int)error_to_native(((data_extent *)function)(
        datatype_to_abi(arguments[0].integer), arguments[1].pointer, arguments[2].pointer));
}

int adapt_event(program_function *function, const union argument *arguments)
{
    ((event *)function)(arguments[0].pointer, arguments[1].pointer,
                        (int)safety_to_abi(arguments[2].integer), arguments[3].pointer);
    return MPI_SUCCESS;
}

int adapt_event_free(program_function *function, const union argument *arguments)
{
    ((event_free *)function)(arguments[0].pointer, (int)safety_to_abi(arguments[1].integer),
                             arguments[2].pointer);
    return MPI_SUCCESS;
}

int adapt_dropped_events(program_function *function, const union argument *arguments)
{
    ((dropped_events *)function)(arguments[0].wide_integer, arguments[1].pointer,
                                 arguments[2].integer, (int)safety_to_abi(arguments[3].integer),
                                 arguments[4].pointer);
    return MPI_SUCCESS;
}
