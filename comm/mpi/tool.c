#include "comm/mpi/tool.h"

struct tools *tools_of_rank(struct rank *rank)
{
    return this_process.hosting ? &rank->tools : &this_process.tools;
}

struct tools *tools_of_program(void)
{
    return tools_of_rank(this_process.hosting ? this_process.hosting->running : NULL);
}

int tool_start(int required, int *provided)
{
    /* A virtual rank has one thread. */
    int most = this_process.hosting ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE;

    if (required < MPI_THREAD_SINGLE || required > MPI_THREAD_MULTIPLE)
        return MPI_T_ERR_INVALID;
    tool_give(required < most ? required : most, provided);
    tools_of_program()->starts++;
    return MPI_SUCCESS;
}

bool tool_check(struct call *call, bool condition, int code)
{
    if (tools_of_program()->starts == 0)
        call->result = MPI_T_ERR_NOT_INITIALIZED;
    else if (!condition)
        call->result = code;
    return call->result == MPI_SUCCESS;
}

void tool_give_text(const char *text, char *place, int *length)
{
    if (!length)
        return;
    if (place && *length > 0)
        snprintf(place, (size_t)*length, "%s", text);
    *length = (int)strlen(text) + 1;
}

void tool_describe(const struct tool_description *places, const char *name, const char *help,
                   MPI_Datatype type, MPI_T_enum enumeration)
{
    tool_give_text(name, places->name, places->name_length);
    tool_give_text(help, places->help, places->help_length);
    tool_give(MPI_T_VERBOSITY_USER_BASIC, places->verbosity);
    tool_give(type, places->type);
    tool_give(MPI_T_BIND_NO_OBJECT, places->bind);
    if (places->enumeration)
        *places->enumeration = enumeration;
}
