#include "comm/mpi/errors.h"

int code_find_class(const struct rank *rank, int code)
{
    const struct added_code *added = code_find_added(rank, code);

    return added ? added->error_class : code;
}

int code_add(struct call *call, int error_class)
{
    struct added_code *added = process_allocate(call->rank->process, sizeof *added);
    int code = call_add_handle(call, &call->rank->error_codes, FIRST_ADDED_CODE, added);

    *added = (struct added_code){.error_class = error_class == MPI_UNDEFINED ? code : error_class};
    *attribute_of_world(call->rank, MPI_LASTUSEDCODE) = code;
    return code;
}

void code_set_text(struct call *call, int code, const char *text)
{
    struct added_code *added = code_find_added(call->rank, code);

    if (call_check(call, added != NULL, MPI_ERR_ARG, "the program has not added this code"))
        snprintf(added->text, sizeof added->text, "%s", text);
}
