#include "comm/mpi/errors.h"

#include <stdlib.h>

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
    if (code > *attribute_of_world(call->rank, MPI_LASTUSEDCODE))
        *attribute_of_world(call->rank, MPI_LASTUSEDCODE) = code;
    return code;
}

void code_set_text(struct call *call, int code, const char *text)
{
    struct added_code *added = code_find_added(call->rank, code);

    if (call_check(call, added != NULL, MPI_ERR_ARG, "the program has not added this code"))
        snprintf(added->text, sizeof added->text, "%s", text);
}

void code_remove_text(struct call *call, int code)
{
    struct added_code *added = code_find_added(call->rank, code);

    if (call_check(call, added && added->text[0], MPI_ERR_ARG,
                   "the program has given this code no text"))
        added->text[0] = '\0';
}

static bool has_codes(const struct rank *rank, int error_class)
{
    for (uint32_t index = 0; index < rank->error_codes.size; index++) {
        int code = handle_make(FIRST_ADDED_CODE, index);

        if (code != error_class && code_find_class(rank, code) == error_class)
            return true;
    }
    return false;
}

void code_remove(struct call *call, int code, bool is_class)
{
    struct added_code *added = code_find_added(call->rank, code);

    if (!call_check(call, added && (added->error_class == code) == is_class, MPI_ERR_ARG,
                    is_class ? "the program has not added this class"
                             : "the program has not added this code") ||
        !call_check(call, !added->text[0], MPI_ERR_ARG, "it still has a text") ||
        !call_check(call, !has_codes(call->rank, code), MPI_ERR_ARG, "it still has codes"))
        return;
    table_remove(&call->rank->error_codes, handle_index(FIRST_ADDED_CODE, code));
    free(added);
}
