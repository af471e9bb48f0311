#include "comm/core/program.h"

#include "comm/core/process.h"

typedef void error_handler(int *handle, int *code, ...);
typedef void operation(void *in, void *in_and_out, void *count, int *type);
typedef int copy_attribute(int handle, int key, void *state, void *value, void *copy, int *flag);
typedef int delete_attribute(int handle, int key, void *value, void *state);
typedef int query_request(void *state, void *status);
typedef int free_request(void *state);
typedef int cancel_request(void *state, int is_complete);
typedef int copy_proxy(program_function *function, int handle, int key, void *state, int kind,
                       void *value, void *copy, int *flag);
typedef int delete_proxy(program_function *function, int handle, int key, int kind, void *value,
                         void *state);
typedef void fortran_two(void *, void *);
typedef void fortran_three(void *, void *, void *);
typedef int convert_data(void *memory, int type, int count, void *file, long position, void *state);
typedef int convert_large_data(void *memory, int type, long count, void *file, long position,
                               void *state);
typedef int measure_type(int type, void *extent, void *state);

static int call_as(program_function *function, enum signature signature,
                   struct program_arguments arguments)
{
    const int *integer = arguments.integers;
    const long *count = arguments.counts;
    void **pointer = arguments.pointers;

    switch (signature) {
    case SIGNATURE_ERROR_HANDLER:
        ((error_handler *)function)(pointer[0], pointer[1]);
        break;
    case SIGNATURE_OPERATION:
        ((operation *)function)(pointer[0], pointer[1], pointer[2], pointer[3]);
        break;
    case SIGNATURE_COPY_ATTRIBUTE:
        return ((copy_attribute *)function)(integer[0], integer[1], pointer[0], pointer[1],
                                            pointer[2], pointer[3]);
    case SIGNATURE_DELETE_ATTRIBUTE:
        return ((delete_attribute *)function)(integer[0], integer[1], pointer[0], pointer[1]);
    case SIGNATURE_QUERY_REQUEST:
        return ((query_request *)function)(pointer[0], pointer[1]);
    case SIGNATURE_FREE_REQUEST:
        return ((free_request *)function)(pointer[0]);
    case SIGNATURE_CANCEL_REQUEST:
        return ((cancel_request *)function)(pointer[0], integer[0]);
    case SIGNATURE_COPY_PROXY:
        return ((copy_proxy *)function)(arguments.function, integer[0], integer[1], pointer[0],
                                        integer[2], pointer[1], pointer[2], pointer[3]);
    case SIGNATURE_DELETE_PROXY:
        return ((delete_proxy *)function)(arguments.function, integer[0], integer[1], integer[2],
                                          pointer[0], pointer[1]);
    case SIGNATURE_FORTRAN_TWO:
        ((fortran_two *)function)(pointer[0], pointer[1]);
        break;
    case SIGNATURE_FORTRAN_THREE:
        ((fortran_three *)function)(pointer[0], pointer[1], pointer[2]);
        break;
    case SIGNATURE_CONVERT_DATA:
        return ((convert_data *)function)(pointer[0], integer[0], (int)count[0], pointer[1],
                                          count[1], pointer[2]);
    case SIGNATURE_CONVERT_LARGE_DATA:
        return ((convert_large_data *)function)(pointer[0], integer[0], count[0], pointer[1],
                                                count[1], pointer[2]);
    case SIGNATURE_MEASURE_TYPE:
        return ((measure_type *)function)(integer[0], pointer[0], pointer[1]);
    }
    return 0;
}

/* The function may wait for a lock of the program's, such as Python's, whose holder calls MPI. */
int program_call(program_function *function, enum signature signature,
                 struct program_arguments arguments)
{
    struct threads *threads = &this_process.threads;
    bool lets_go = threads_is_holder(threads);

    if (this_process.hosting)
        function = this_process.hosting->bridge(function);
    if (lets_go)
        threads_let_go(threads);

    int result = call_as(function, signature, arguments);
    if (lets_go)
        threads_enter(threads);
    return result;
}
