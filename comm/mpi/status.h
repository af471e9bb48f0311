/* What a status holds besides its public members. */
#ifndef COMM_MPI_STATUS_H
#define COMM_MPI_STATUS_H

#include "comm/mpi/entry.h"

bool call_check_status(struct call *call, const MPI_Status *status);
bool status_is_cancelled(const MPI_Status *status);
void status_set_cancelled(MPI_Status *status, bool is_cancelled);

/* MPI_UNDEFINED if the message ends inside one. */
MPI_Count status_count_elements(const MPI_Status *status, const struct datatype *type);

/* The same for basic elements. */
MPI_Count status_count_basics(const MPI_Status *status, const struct datatype *type);

void status_set_basics(struct call *call, MPI_Status *status, const struct datatype *type,
                       MPI_Count count);

#endif
