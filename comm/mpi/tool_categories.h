/* The categories into which the tool interface sorts its variables. They never change. */
#ifndef COMM_MPI_TOOL_CATEGORIES_H
#define COMM_MPI_TOOL_CATEGORIES_H

#include "comm/mpi/tool.h"

enum category_members {
    MEMBERS_CONTROL,
    MEMBERS_PERFORMANCE,
    MEMBERS_CATEGORIES,
    MEMBERS_EVENTS
};

int category_look_up(const char *name, int *category);
void category_describe(int category, const struct tool_description *places, int *control_count,
                       int *performance_count, int *category_count);

/* Gives up to `room` indexes, and returns how many there are. */
int category_list(int category, enum category_members members, int room, int *indexes);

#endif
