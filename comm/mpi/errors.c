/* Error classes, codes and strings. */
#include "comm/mpi/objects.h"
#include "common/text.h"

#include <stdlib.h>

int PMPI_Error_class(int errorcode, int *errorclass)
{
    const struct rank *rank = this_process.current_rank;
    const struct added_code *added = code_find_added(rank, errorcode);

    if (!errorclass || !code_find_text(rank, errorcode))
        return call_refuse_argument(__func__, "the code is none, or a pointer is null");
    *errorclass = added ? added->error_class : errorcode;
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Error_class);

int PMPI_Error_string(int errorcode, char *string, int *resultlen)
{
    const char *text = code_find_text(this_process.current_rank, errorcode);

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

    return call_check(&call, code_find_text(call.rank, errorclass) != NULL, MPI_ERR_ARG,
                      "the class is none")
               ? add_code(&call, errorclass, errorcode)
               : call.result;
}
PUBLIC_NAME(MPI_Add_error_code);

int PMPI_Add_error_string(int errorcode, const char *string)
{
    struct call call = CALL_BEGIN();
    struct added_code *added = code_find_added(call.rank, errorcode);

    if (call_check(&call, added != NULL, MPI_ERR_ARG, "the program has not added this code") &&
        call_check_pointer(&call, string))
        snprintf(added->text, sizeof added->text, "%s", string);
    return call.result;
}
PUBLIC_NAME(MPI_Add_error_string);
