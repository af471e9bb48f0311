/* A short message from MPI_Send to an MPI_Recv that waits for it in the same process. It is copied
 * straight across, and only the switch between the two ranks changes the FS base, which otherwise
 * takes most of the time. */
#ifndef COMM_VRUN_HANDOVER_H
#define COMM_VRUN_HANDOVER_H

#include "comm/core/program_function.h"

/* A light function (gate.h) that stands in for the library's of that name; or NULL. */
program_function *handover_find(const char *name);

#endif
