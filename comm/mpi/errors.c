/* Error classes and strings, and raising an error. Each of our own codes is its class. */
#include "comm/mpi/objects.h"
#include "common/text.h"

#include <stdlib.h>

/* The program's own codes follow this one. */
#define FIRST_ADDED_CODE 0x40000000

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

int call_raise(struct call call, int code, const char *cause)
{
    const struct communicator *communicator =
        call.communicator ? call.communicator : call.rank->world;
    const struct error_handler *handler = &communicator->error_handler;
    const char *text = find_text(call.rank, code);

    if (handler->function)
        program_call(
            handler->function, SIGNATURE_ERROR_HANDLER,
            (struct program_arguments){.pointers = {&(int){communicator->handle}, &(int){code}}});
    else if (handler->handle != MPI_ERRORS_RETURN)
        process_abort(call.rank->process, code, "%s: %s: %s", call.function + 1,
                      text_quote(text ? text : "unknown error").text, cause);
    return code;
}

int call_refuse_argument(const char *function, const char *cause)
{
    return this_process.current_rank ? call_raise(call_begin(function), MPI_ERR_ARG, cause)
                                     : MPI_ERR_ARG;
}

int PMPI_Error_class(int errorcode, int *errorclass)
{
    const struct rank *rank = this_process.current_rank;
    const struct added_code *added = find_added(rank, errorcode);

    if (!errorclass || !find_text(rank, errorcode))
        return call_refuse_argument(__func__, "the code is none, or a pointer is null");
    *errorclass = added ? added->error_class : errorcode;
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Error_class);

int PMPI_Error_string(int errorcode, char *string, int *resultlen)
{
    const char *text = find_text(this_process.current_rank, errorcode);

    if (!text || !string || !resultlen)
        return call_refuse_argument(__func__, "the code is none, or a pointer is null");
    *resultlen = snprintf(string, MPI_MAX_ERROR_STRING, "%s", text);
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Error_string);

/* With MPI_UNDEFINED, the new code is a class itself. */
static int add_code(struct call *call, int error_class, int *code)
{
    if (!call_check_pointer(call, code))
        return call->result;

    struct added_code *added = process_allocate(call->rank->process, sizeof *added);
    *code = call_add_handle(call, &call->rank->error_codes, FIRST_ADDED_CODE, added);
    *added = (struct added_code){.error_class = error_class == MPI_UNDEFINED ? *code : error_class};
    *attribute_of_world(call->rank, MPI_LASTUSEDCODE) = *code;
    return MPI_SUCCESS;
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
