/* Files as the program sees them: their handles, modes and errors. comm/io does the work. */
#ifndef COMM_MPI_FILES_H
#define COMM_MPI_FILES_H

#include "comm/io/file.h"
#include "comm/mpi/objects.h"

struct mpi_file {
    struct file io;
    char *name; /* as the program gave it */
    int mode;
    MPI_Offset pointer; /* the individual one, in etypes */

    /* The view as the program gave it. */
    struct datatype *etype;
    struct datatype *filetype;
    const struct representation *representation;

    struct request *split; /* the split collective that has begun, or NULL */
    bool split_writes;
};

/* The call's errors go to the file's handler from then on, or to that of MPI_FILE_NULL. */
bool call_find_file(struct call *call, MPI_File handle, struct mpi_file **file);
bool call_find_file_or_null(struct call *call, MPI_File handle);

bool call_check_not_sequential(struct call *call, const struct mpi_file *file);
bool call_check_writable(struct call *call, const struct mpi_file *file);
bool call_check_no_split(struct call *call, const struct mpi_file *file);

/* Notes the cause of a failure, with the file's name, and returns its class. */
int files_note_failure(const struct mpi_file *file, struct failure failure);

/* The same as a check. */
bool call_check_failure(struct call *call, const struct mpi_file *file, struct failure failure);

/* The program is about to be told that a file's request has failed. */
void files_report_failure(struct request *request);

void files_open(struct call *call, const char *name, int mode, const struct info *info,
                MPI_File *handle);
void files_close(struct call *call, MPI_File *handle);
void files_delete(struct call *call, const char *name);
void files_resize(struct call *call, struct mpi_file *file, MPI_Offset size, bool only_allocates);
bool files_find_size(struct call *call, const struct mpi_file *file, MPI_Offset *size);
void files_set_atomicity(struct call *call, struct mpi_file *file, bool is_atomic);

#endif
