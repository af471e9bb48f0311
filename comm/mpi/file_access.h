/* Reading and writing, in all of their forms. */
#ifndef COMM_MPI_FILE_ACCESS_H
#define COMM_MPI_FILE_ACCESS_H

#include "comm/mpi/files.h"

/* Where in the view the data is. */
enum file_pointer {
    POINTER_NONE, /* at an explicit offset */
    POINTER_INDIVIDUAL,
    POINTER_SHARED,
    POINTER_ORDERED,
};

enum file_direction {
    FILE_READ,
    FILE_WRITE,
};

struct access_arguments {
    enum file_direction direction;
    enum file_pointer pointer;
    MPI_Offset offset;
    struct data data;
};

/* An ordered access is always collective. */
int file_access_now(struct call *call, struct mpi_file *file, bool is_collective,
                    struct access_arguments given, MPI_Status *status);
int file_access_later(struct call *call, struct mpi_file *file, bool is_collective,
                      struct access_arguments given, MPI_Request *handle);

/* A split collective. */
int file_access_begin(struct call *call, struct mpi_file *file, struct access_arguments given);
int file_access_end(struct call *call, struct mpi_file *file, enum file_direction direction,
                    MPI_Status *status);

#endif
