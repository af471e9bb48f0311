/* Files. */
#ifndef COMM_MPI_FILES_H
#define COMM_MPI_FILES_H

#include "comm/mpi/objects.h"

/* There is none but MPI_FILE_NULL. */
bool call_find_file(struct call *call, MPI_File handle);

int call_refuse_files(struct call *call);

#endif
