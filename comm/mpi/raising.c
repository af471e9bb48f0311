/* Raising an error, and the texts of the codes. Each of our own codes is its class, as the released
 * library has it, so a code's text can only name the cause of the latest error of that class. */
#include "comm/mpi/objects.h"
#include "common/text.h"

#include <stdlib.h>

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
    [MPI_T_ERR_MEMORY] = "tool interface: out of memory",
    [MPI_T_ERR_NOT_INITIALIZED] = "tool interface: it is not started",
    [MPI_T_ERR_CANNOT_INIT] = "tool interface: it cannot be started",
    [MPI_T_ERR_INVALID_INDEX] = "tool interface: invalid index",
    [MPI_T_ERR_INVALID_ITEM] = "tool interface: invalid item",
    [MPI_T_ERR_INVALID_HANDLE] = "tool interface: invalid handle",
    [MPI_T_ERR_OUT_OF_HANDLES] = "tool interface: out of handles",
    [MPI_T_ERR_OUT_OF_SESSIONS] = "tool interface: out of sessions",
    [MPI_T_ERR_INVALID_SESSION] = "tool interface: invalid session",
    [MPI_T_ERR_CVAR_SET_NOT_NOW] = "tool interface: the variable cannot be set now",
    [MPI_T_ERR_CVAR_SET_NEVER] = "tool interface: the variable cannot be set any more",
    [MPI_T_ERR_PVAR_NO_STARTSTOP] = "tool interface: the variable cannot be started or stopped",
    [MPI_T_ERR_PVAR_NO_WRITE] = "tool interface: the variable cannot be written or reset",
    [MPI_T_ERR_PVAR_NO_ATOMIC] = "tool interface: the variable cannot be read and reset at once",
    [MPI_T_ERR_INVALID_NAME] = "tool interface: invalid name",
    [MPI_T_ERR_INVALID] = "tool interface: invalid argument or value",
    [MPI_T_ERR_NOT_SUPPORTED] = "tool interface: not supported",
    [MPI_T_ERR_NOT_ACCESSIBLE] = "tool interface: not accessible",
    [MPI_ERR_SESSION] = "invalid session",
    [MPI_ERR_PROC_ABORTED] = "a process has aborted",
    [MPI_ERR_VALUE_TOO_LARGE] = "a value is too large",
    [MPI_ERR_ERRHANDLER] = "invalid error handler",
    [MPI_ERR_ABI] = "the binary interface cannot be set",
};

static bool is_class(int code)
{
    return code >= 0 && code < (int)ARRAY_LENGTH(class_texts);
}

struct added_code *code_find_added(const struct rank *rank, int code)
{
    rank = rank ? rank : process_find_rank(&this_process);
    return rank && code >= FIRST_ADDED_CODE
               ? table_get(&rank->error_codes, (uint32_t)(code - FIRST_ADDED_CODE))
               : NULL;
}

const char *code_find_text(const struct rank *rank, int code)
{
    const struct added_code *added = code_find_added(rank, code);

    if (added)
        return added->text;
    return is_class(code) ? class_texts[code] : NULL;
}

void code_note_cause(struct rank *rank, int code, const char *cause)
{
    if (!rank->error_causes)
        rank->error_causes = calloc(ARRAY_LENGTH(class_texts), sizeof(char *));
    if (!rank->error_causes || code == MPI_SUCCESS || !is_class(code))
        return;
    free(rank->error_causes[code]);
    rank->error_causes[code] = strdup(cause);
}

static const char *find_cause(const struct rank *rank, int code)
{
    return rank && rank->error_causes && is_class(code) ? rank->error_causes[code] : NULL;
}

void code_forget_causes(struct rank *rank)
{
    for (size_t code = 0; rank->error_causes && code < ARRAY_LENGTH(class_texts); code++)
        free(rank->error_causes[code]);
    free(rank->error_causes);
}

int code_describe(const struct rank *rank, int code, char text[MPI_MAX_ERROR_STRING])
{
    const char *cause = find_cause(rank ? rank : process_find_rank(&this_process), code);
    int length = snprintf(text, MPI_MAX_ERROR_STRING, "%s%s%s", code_find_text(rank, code),
                          cause ? ": " : "", cause ? cause : "");

    return length < MPI_MAX_ERROR_STRING ? length : MPI_MAX_ERROR_STRING - 1;
}

MPI_Errhandler error_handler_initial(const struct process *process)
{
    static const MPI_Errhandler handles[] = {
        [INITIAL_HANDLER_FATAL] = MPI_ERRORS_ARE_FATAL,
        [INITIAL_HANDLER_ABORT] = MPI_ERRORS_ABORT,
        [INITIAL_HANDLER_RETURN] = MPI_ERRORS_RETURN,
    };

    return handles[process->settings.initial_handler];
}

/* MPI 4.0 has made it MPI_COMM_SELF. Programs for earlier versions set only the world's handler. */
struct communicator *communicator_for_errors(const struct rank *rank)
{
    return rank->self->error_handler.is_chosen ? rank->self : rank->world;
}

/* Returns the call's code. As in ROMIO, a file's handler may change it. */
static int call_handler(const struct communicator *holder, int code)
{
    int given = code;
    int handle = holder->handle;
    MPI_File file = handle_to_file(handle);
    void *object = handle_is_file(handle) ? (void *)&file : &handle;

    program_call(holder->error_handler.function, SIGNATURE_ERROR_HANDLER,
                 (struct program_arguments){.pointers = {object, &given}});
    return object == &file ? given : code;
}

int call_raise(struct call call, int code, const char *cause)
{
    if (!call.rank)
        return code;

    const struct communicator initial = {.error_handler.handle =
                                             error_handler_initial(call.rank->process)};
    const struct communicator *communicator = call.communicator ? call.communicator
                                              : *call_world_stage() == PROCESS_RUNNING
                                                  ? communicator_for_errors(call.rank)
                                                  : &initial;
    const struct error_handler *handler = &communicator->error_handler;
    const char *text = code_find_text(call.rank, code);

    if (cause)
        code_note_cause(call.rank, code, cause);
    else
        cause = find_cause(call.rank, code);
    if (handler->function)
        return call_handler(communicator, code);
    if (handler->handle != MPI_ERRORS_RETURN && handler->handle != MPIR_ERRORS_THROW_EXCEPTIONS)
        process_abort(call.rank->process, code, "%s: %s: %s", call.function + 1,
                      text_quote(text ? text : "unknown error").text,
                      cause ? cause : "raised by the program");
    return code;
}

enum process_stage *call_world_stage(void)
{
    return this_process.hosting ? &this_process.hosting->running->world_stage
                                : &this_process.world_stage;
}

void call_refuse_stage(const char *function)
{
    process_abort(&this_process, 1, "%s is called %s", function + 1,
                  *call_world_stage() == PROCESS_NEW ? "before MPI_Init, and outside any session"
                                                     : "after MPI_Finalize");
}
