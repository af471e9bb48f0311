/* What a process was started with: MPI_INFO_ENV, and the infos like it. */
#ifndef COMM_MPI_INFO_ENVIRONMENT_H
#define COMM_MPI_INFO_ENVIRONMENT_H

#include "comm/mpi/objects.h"

#define MEMORY_KINDS "mpi,system"

/* As "MPI_THREAD_SINGLE". */
const char *thread_level_name(int level);

/* It is the same before, during and after MPI. Without arguments, it has the process's own. */
struct info *info_describe_start(struct rank *rank, int argument_count, char *const *arguments);

#endif
