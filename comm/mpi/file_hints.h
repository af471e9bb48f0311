/* A file's hints, under the standard's and ROMIO's names. */
#ifndef COMM_MPI_FILE_HINTS_H
#define COMM_MPI_FILE_HINTS_H

#include "comm/io/file.h"
#include "comm/mpi/objects.h"

/* A collective. A value that makes no sense is passed over, as any hint may be. */
void file_take_hints(struct file *file, const struct info *info);

/* The same on opening, when those in the file that ROMIO_HINTS names go over the program's. */
void file_take_first_hints(struct file *file, const struct info *info);

/* Those that are in use. */
struct info *file_list_hints(const struct file *file, const char *name);

#endif
