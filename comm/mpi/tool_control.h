/* The settings as control variables. A variable's index, its handles and its enumeration all stand
 * for its place in the table of settings. */
#ifndef COMM_MPI_TOOL_CONTROL_H
#define COMM_MPI_TOOL_CONTROL_H

#include "comm/mpi/tool.h"

bool control_find(struct call *call, MPI_T_cvar_handle handle, const struct setting **setting);
bool control_find_enumeration(struct call *call, MPI_T_enum handle, const struct setting **setting);

int control_look_up(const char *name, int *index);
void control_describe(int index, const struct tool_description *places, int *scope);
int control_read(const struct setting *setting, void *buffer);
int control_write(const struct setting *setting, const void *buffer);

#endif
