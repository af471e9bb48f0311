/* What the parts of the tool interface (MPI_T_) share. Functions that return an int return MPI's
 * code: no error is raised here. */
#ifndef COMM_MPI_TOOL_H
#define COMM_MPI_TOOL_H

#include "comm/mpi/entry.h"

enum category {
    CATEGORY_SETTINGS,
    CATEGORY_COUNTERS,
    CATEGORY_SENT,
    CATEGORY_RECEIVED,
    CATEGORY_QUEUES,
    CATEGORY_COUNT
};

/* Where a program wants to be told of a variable. Each may be NULL. */
struct tool_description {
    char *name;
    int *name_length;
    char *help;
    int *help_length;
    int *verbosity;
    MPI_Datatype *type;
    MPI_T_enum *enumeration;
    int *bind;
};

int tool_start(int required, int *provided);

/* The state of the running program. */
struct tools *tools_of_program(void);

/* The state that a rank's counters belong to. */
struct tools *tools_of_rank(struct rank *rank);

/* As call_check(). These also fail while the interface is not started. */
bool tool_check(struct call *call, bool condition, int code);

static inline bool tool_check_started(struct call *call)
{
    return tool_check(call, true, MPI_SUCCESS);
}

static inline bool tool_check_pointer(struct call *call, const void *pointer)
{
    return tool_check(call, pointer != NULL, MPI_T_ERR_INVALID) && pointer;
}

static inline bool tool_check_index(struct call *call, int index, int count)
{
    return tool_check(call, index >= 0 && index < count, MPI_T_ERR_INVALID_INDEX);
}

/* A handle has the type of a pointer, but holds an index, so that it stays valid when its rank
 * moves. The lowest numbers are left for the predefined handles. */
enum {
    TOOL_FIRST_HANDLE = 0x1000
};

static inline void *tool_make_handle(uint32_t index)
{
    return (void *)((uintptr_t)index + TOOL_FIRST_HANDLE); /* NOLINT(performance-no-int-to-ptr) */
}

/* Beyond any table, if it is no handle. */
static inline uint32_t tool_handle_index(const void *handle)
{
    uintptr_t index = (uintptr_t)handle - TOOL_FIRST_HANDLE;

    return index < TABLE_MOST ? (uint32_t)index : TABLE_MOST;
}

/* The place may be NULL. */
static inline void tool_give(int value, int *place)
{
    if (place)
        *place = value;
}

/* Copies as much as fits into `length` bytes, and sets that to the room which all of it needs. */
void tool_give_text(const char *text, char *place, int *length);

/* For a variable that is bound to no object. */
void tool_describe(const struct tool_description *places, const char *name, const char *help,
                   MPI_Datatype type, MPI_T_enum enumeration);

#endif
