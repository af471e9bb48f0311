/* A window's life, and the questions about it. */
#ifndef COMM_MPI_WINDOW_H
#define COMM_MPI_WINDOW_H

#include "comm/mpi/objects.h"
#include "comm/rma/window.h"

static inline bool call_check_unit(struct call *call, MPI_Aint unit)
{
    return call_check(call, unit > 0 && unit <= INT_MAX, MPI_ERR_DISP,
                      "the unit is not between 1 and 2^31 - 1");
}

void windows_take_hints(struct window *window, const struct info *info);

/* `base` gets the address of the memory, for the flavours that allocate it. */
int windows_create(struct call *call, struct window_plan plan, const struct info *info, void *base,
                   MPI_Win *handle);

void windows_free(struct call *call, struct window *window);
bool call_check_dynamic(struct call *call, const struct window *window);

/* MPI_PROC_NULL asks for the first member that has any memory. What this rank cannot reach has the
 * size 0. */
void windows_query_shared(struct call *call, struct window *window, int rank, MPI_Aint *size,
                          int *disp_unit, void *baseptr);

#endif
