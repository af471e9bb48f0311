/* Fortran's texts have a length and are padded with blanks, and C's end in a null. */
#ifndef COMM_FORTRAN_TEXTS_H
#define COMM_FORTRAN_TEXTS_H

#include "comm/include/mpi.h"

#include <stdbool.h>
#include <stddef.h>

/* Without the blanks at its end, or at both ends. The caller frees it. */
char *texts_import(const char *text, size_t length);
char *texts_import_stripped(const char *text, size_t length);

/* Room for the longest text that a C function returns. */
struct answer {
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
};

/* Gives the room to pass to C. If C writes nothing there, exporting leaves Fortran's text alone. */
char *texts_expect(struct answer *answer);
void texts_export(const struct answer *answer, char *text, size_t length);

/* The size to tell C for an answer of so many characters. */
int texts_size_for(int length);

/* A spawn's texts matter only at its root, and may be anything elsewhere. */
bool texts_matter(MPI_Comm comm, int root);

/* Each gives a list of stripped texts that ends in NULL. Arguments lie `stride` texts apart, and
 * end at a blank one; a table has a row of them for each command. These two give NULL for a
 * sentinel. */
char **texts_import_list(const char *texts, size_t length, int count);
char **texts_import_arguments(const char *texts, size_t length, int stride);
char ***texts_import_table(const char *texts, size_t length, int rows);

/* Either may get NULL. */
void texts_free_list(char **list);
void texts_free_table(char ***table, int rows);

#endif
