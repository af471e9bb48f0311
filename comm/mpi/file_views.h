/* A file's view, and its two pointers. */
#ifndef COMM_MPI_FILE_VIEWS_H
#define COMM_MPI_FILE_VIEWS_H

#include "comm/mpi/files.h"

struct view_arguments {
    MPI_Offset displacement;
    struct datatype *etype;
    struct datatype *filetype;
    const char *representation;
};

void views_set(struct call *call, struct mpi_file *file, const struct view_arguments *arguments,
               const struct info *info);
void views_get(struct call *call, const struct mpi_file *file, MPI_Offset *displacement,
               MPI_Datatype *etype, MPI_Datatype *filetype, char *representation);
MPI_Aint views_find_extent(struct call *call, const struct mpi_file *file, struct datatype *type);

/* So many bytes from an offset in etypes. False if a file cannot reach so far. */
bool views_select(const struct mpi_file *file, MPI_Offset offset, size_t size,
                  struct selection *selection);
void views_locate(struct call *call, const struct mpi_file *file, MPI_Offset offset,
                  MPI_Offset *bytes);

void views_seek(struct call *call, struct mpi_file *file, MPI_Offset offset, int whence);
void views_seek_shared(struct call *call, struct mpi_file *file, MPI_Offset offset, int whence);

#endif
