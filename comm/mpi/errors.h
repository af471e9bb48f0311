/* The program's own error classes and codes. */
#ifndef COMM_MPI_ERRORS_H
#define COMM_MPI_ERRORS_H

#include "comm/mpi/objects.h"

int code_find_class(const struct rank *rank, int code);

/* Returns the new code. With MPI_UNDEFINED, that is a class itself. */
int code_add(struct call *call, int error_class);

void code_set_text(struct call *call, int code, const char *text);
void code_remove_text(struct call *call, int code);
void code_remove(struct call *call, int code, bool is_class);

#endif
