/* The folder of published names: $LAMA_NAMES, or ~/.lama-names. It must be the user's alone, since
 * a port's name is its secret. A file has the line "lama-name version=1", and then that name. */
#ifndef COMM_MPI_NAME_FILES_H
#define COMM_MPI_NAME_FILES_H

#include "common/error.h"

/* A name has a file for each, so that jobs which use the same name each find their own first. */
enum name_scope {
    NAME_SCOPE_JOB, /* Slurm's, with all its steps */
    NAME_SCOPE_USER,
    NAME_SCOPE_COUNT
};

/* A key is fit for a file's name. This replaces what an earlier job has written. */
bool name_files_write(const char *key, const char *port, struct error *error);

/* The port has room for MPI_MAX_PORT_NAME bytes. */
bool name_files_read(enum name_scope scope, const char *key, char *port);

/* Removes the files that have this port. False if there are none. */
bool name_files_remove(const char *key, const char *port);

#endif
