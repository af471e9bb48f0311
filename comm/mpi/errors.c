/* Error classes, strings and handlers. Each of our own codes is its class. */
#include "comm/mpi/entry.h"
#include "common/text.h"

#include <stdlib.h>

/* The program's own codes follow this one. */
#define FIRST_ADDED_CODE 0x40000000

struct added_code {
    int error_class;
    char text[MPI_MAX_ERROR_STRING];
};

struct error_handler {
    MPI_Comm_errhandler_function *function;
    size_t references;
};

static const char *const class_texts[] = {
    [MPI_SUCCESS] = "no error",
    [MPI_ERR_BUFFER] = "invalid buffer",
    [MPI_ERR_COUNT] = "invalid count",
    [MPI_ERR_TYPE] = "invalid datatype",
    [MPI_ERR_TAG] = "invalid tag",
    [MPI_ERR_COMM] = "invalid communicator",
    [MPI_ERR_RANK] = "invalid rank",
    [MPI_ERR_ROOT] = "invalid root",
    [MPI_ERR_GROUP] = "invalid group",
    [MPI_ERR_OP] = "invalid operation",
    [MPI_ERR_TOPOLOGY] = "invalid topology",
    [MPI_ERR_DIMS] = "invalid dimensions",
    [MPI_ERR_ARG] = "invalid argument",
    [MPI_ERR_UNKNOWN] = "unknown error",
    [MPI_ERR_TRUNCATE] = "message truncated",
    [MPI_ERR_OTHER] = "other error",
    [MPI_ERR_INTERN] = "internal error",
    [MPI_ERR_IN_STATUS] = "the error is in a status",
    [MPI_ERR_PENDING] = "request still pending",
    [MPI_ERR_REQUEST] = "invalid request",
    [MPI_ERR_ACCESS] = "permission denied",
    [MPI_ERR_AMODE] = "invalid access mode",
    [MPI_ERR_BAD_FILE] = "invalid file name",
    [MPI_ERR_CONVERSION] = "data conversion failed",
    [MPI_ERR_DUP_DATAREP] = "data representation already defined",
    [MPI_ERR_FILE_EXISTS] = "file exists",
    [MPI_ERR_FILE_IN_USE] = "file in use",
    [MPI_ERR_FILE] = "invalid file",
    [MPI_ERR_INFO] = "invalid info object",
    [MPI_ERR_INFO_KEY] = "invalid info key",
    [MPI_ERR_INFO_VALUE] = "invalid info value",
    [MPI_ERR_INFO_NOKEY] = "no such info key",
    [MPI_ERR_IO] = "input or output failed",
    [MPI_ERR_NAME] = "no such service name",
    [MPI_ERR_NO_MEM] = "out of memory",
    [MPI_ERR_NOT_SAME] = "arguments differ between ranks",
    [MPI_ERR_NO_SPACE] = "no space left",
    [MPI_ERR_NO_SUCH_FILE] = "no such file",
    [MPI_ERR_PORT] = "invalid port name",
    [MPI_ERR_QUOTA] = "quota exceeded",
    [MPI_ERR_READ_ONLY] = "file is read-only",
    [MPI_ERR_SERVICE] = "invalid service name",
    [MPI_ERR_SPAWN] = "cannot start processes",
    [MPI_ERR_UNSUPPORTED_DATAREP] = "unsupported data representation",
    [MPI_ERR_UNSUPPORTED_OPERATION] = "unsupported operation",
    [MPI_ERR_WIN] = "invalid window",
    [MPI_ERR_BASE] = "invalid base address",
    [MPI_ERR_LOCKTYPE] = "invalid lock type",
    [MPI_ERR_KEYVAL] = "invalid attribute key",
    [MPI_ERR_RMA_CONFLICT] = "conflicting accesses to a window",
    [MPI_ERR_RMA_SYNC] = "wrong synchronisation of a window",
    [MPI_ERR_SIZE] = "invalid size",
    [MPI_ERR_DISP] = "invalid displacement",
    [MPI_ERR_ASSERT] = "invalid assertion",
    [MPI_ERR_RMA_RANGE] = "target outside the window",
    [MPI_ERR_RMA_ATTACH] = "memory cannot be attached",
    [MPI_ERR_RMA_SHARED] = "memory cannot be shared",
    [MPI_ERR_RMA_FLAVOR] = "wrong kind of window",
};

/* `rank` may be NULL. */
static struct added_code *find_added(const struct rank *rank, int code)
{
    return rank && code >= FIRST_ADDED_CODE
               ? table_get(&rank->error_codes, (uint32_t)(code - FIRST_ADDED_CODE))
               : NULL;
}

/* NULL for a number that is no code. */
static const char *find_text(const struct rank *rank, int code)
{
    const struct added_code *added = find_added(rank, code);

    if (added)
        return added->text;
    return code >= 0 && code < (int)ARRAY_LENGTH(class_texts) ? class_texts[code] : NULL;
}

static struct error_handler *find_handler(const struct rank *rank, MPI_Errhandler handle)
{
    return table_get(&rank->error_handlers, handle_index(HANDLE_ERROR_HANDLER, handle));
}

static bool check_handler(struct call *call, MPI_Errhandler handle)
{
    return call_check(call,
                      handle == MPI_ERRORS_ARE_FATAL || handle == MPI_ERRORS_RETURN ||
                          handle == MPI_ERRORS_ABORT || find_handler(call->rank, handle),
                      MPI_ERR_ARG, "the handle names no error handler");
}

static MPI_Errhandler hold_handler(struct rank *rank, MPI_Errhandler handle)
{
    struct error_handler *handler = find_handler(rank, handle);

    if (handler)
        handler->references++;
    return handle;
}

static void release_handler(struct rank *rank, MPI_Errhandler handle)
{
    struct error_handler *handler = find_handler(rank, handle);

    if (handler && --handler->references == 0) {
        table_remove(&rank->error_handlers, handle_index(HANDLE_ERROR_HANDLER, handle));
        free(handler);
    }
}

/* The only place where the library calls into the program. */
static void call_program(const struct error_handler *handler, MPI_Comm communicator, int *code)
{
    handler->function(&communicator, code);
}

int call_raise(struct call call, int code, const char *cause)
{
    const struct communicator *communicator =
        call.communicator ? call.communicator : &call.rank->communicators[COMMUNICATOR_WORLD];
    const struct error_handler *handler = find_handler(call.rank, communicator->error_handler);
    const char *text = find_text(call.rank, code);

    if (handler)
        call_program(handler, communicator->handle, &(int){code});
    else if (communicator->error_handler != MPI_ERRORS_RETURN)
        process_abort(call.rank->process, code, "%s: %s: %s", call.function + 1,
                      text_quote(text ? text : "unknown error").text, cause);
    return code;
}

void errors_clear(struct rank *rank)
{
    table_clear(&rank->error_handlers, free);
    table_clear(&rank->error_codes, free);
}

/* These two work outside MPI_Init and MPI_Finalize too. */
static int refuse_code(const char *function)
{
    return this_process.current_rank ? call_raise(call_begin(function), MPI_ERR_ARG,
                                                  "the code is none, or a pointer is null")
                                     : MPI_ERR_ARG;
}

int PMPI_Error_class(int errorcode, int *errorclass)
{
    const struct rank *rank = this_process.current_rank;
    const struct added_code *added = find_added(rank, errorcode);

    if (!errorclass || !find_text(rank, errorcode))
        return refuse_code(__func__);
    *errorclass = added ? added->error_class : errorcode;
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Error_class);

int PMPI_Error_string(int errorcode, char *string, int *resultlen)
{
    const char *text = find_text(this_process.current_rank, errorcode);

    if (!text || !string || !resultlen)
        return refuse_code(__func__);
    *resultlen = snprintf(string, MPI_MAX_ERROR_STRING, "%s", text);
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Error_string);

/* Adds a zeroed object to a table. */
static void *add_object(struct call *call, struct table *table, size_t size, uint32_t *index)
{
    void *object = calloc(1, size);

    if (call_check(call, object && table_add(table, object, index), MPI_ERR_NO_MEM,
                   "the table is full"))
        return object;
    free(object);
    return NULL;
}

/* With MPI_UNDEFINED, the new code is a class itself. */
static int add_code(struct call *call, int error_class, int *code)
{
    uint32_t index;
    struct added_code *added =
        call_check_pointer(call, code)
            ? add_object(call, &call->rank->error_codes, sizeof *added, &index)
            : NULL;

    if (added) {
        *code = FIRST_ADDED_CODE + (int)index;
        added->error_class = error_class == MPI_UNDEFINED ? *code : error_class;
    }
    return call->result;
}

int PMPI_Add_error_class(int *errorclass)
{
    struct call call = CALL_BEGIN();

    return add_code(&call, MPI_UNDEFINED, errorclass);
}
PUBLIC_NAME(MPI_Add_error_class);

int PMPI_Add_error_code(int errorclass, int *errorcode)
{
    struct call call = CALL_BEGIN();

    return call_check(&call, find_text(call.rank, errorclass) != NULL, MPI_ERR_ARG,
                      "the class is none")
               ? add_code(&call, errorclass, errorcode)
               : call.result;
}
PUBLIC_NAME(MPI_Add_error_code);

int PMPI_Add_error_string(int errorcode, const char *string)
{
    struct call call = CALL_BEGIN();
    struct added_code *added = find_added(call.rank, errorcode);

    if (call_check(&call, added != NULL, MPI_ERR_ARG, "the program has not added this code") &&
        call_check_pointer(&call, string))
        snprintf(added->text, sizeof added->text, "%s", string);
    return call.result;
}
PUBLIC_NAME(MPI_Add_error_string);

int PMPI_Comm_create_errhandler(MPI_Comm_errhandler_function *function, MPI_Errhandler *errhandler)
{
    struct call call = CALL_BEGIN();
    uint32_t index;
    struct error_handler *handler =
        call_check(&call, function && errhandler, MPI_ERR_ARG, "a pointer is null")
            ? add_object(&call, &call.rank->error_handlers, sizeof *handler, &index)
            : NULL;

    if (handler) {
        *handler = (struct error_handler){function, 1};
        *errhandler = handle_make(HANDLE_ERROR_HANDLER, index);
    }
    return call.result;
}
PUBLIC_NAME(MPI_Comm_create_errhandler);

int PMPI_Comm_set_errhandler(MPI_Comm comm, MPI_Errhandler errhandler)
{
    struct call call = CALL_BEGIN();

    if (call_find_communicator(&call, comm) && check_handler(&call, errhandler)) {
        MPI_Errhandler old = call.communicator->error_handler;

        call.communicator->error_handler = hold_handler(call.rank, errhandler);
        release_handler(call.rank, old);
    }
    return call.result;
}
PUBLIC_NAME(MPI_Comm_set_errhandler);

int PMPI_Comm_get_errhandler(MPI_Comm comm, MPI_Errhandler *errhandler)
{
    struct call call = CALL_BEGIN();

    if (call_find_communicator(&call, comm) && call_check_pointer(&call, errhandler))
        *errhandler = hold_handler(call.rank, call.communicator->error_handler);
    return call.result;
}
PUBLIC_NAME(MPI_Comm_get_errhandler);

int PMPI_Comm_call_errhandler(MPI_Comm comm, int errorcode)
{
    struct call call = CALL_BEGIN();

    if (call_find_communicator(&call, comm))
        call_raise(call, errorcode, "raised by the program");
    return call.result;
}
PUBLIC_NAME(MPI_Comm_call_errhandler);

int PMPI_Errhandler_free(MPI_Errhandler *errhandler)
{
    struct call call = CALL_BEGIN();

    if (call_check_pointer(&call, errhandler) && check_handler(&call, *errhandler)) {
        release_handler(call.rank, *errhandler);
        *errhandler = MPI_ERRHANDLER_NULL;
    }
    return call.result;
}
PUBLIC_NAME(MPI_Errhandler_free);
