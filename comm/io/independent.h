/* A rank's own reading and writing. It blocks, and touches nothing else in the library, so any
 * thread may do it.
 *
 * Short runs that lie close together are read in one piece, and sieved. A write only ever writes
 * its own bytes, so it needs no lock to be safe from its neighbours. */
#ifndef COMM_IO_INDEPENDENT_H
#define COMM_IO_INDEPENDENT_H

#include "comm/core/data.h"
#include "comm/io/view.h"

struct file_access {
    int descriptor;
    bool writes;
    bool is_atomic;
    size_t sieve_size; /* the most, or 0 for none */
    struct selection selection;
    struct data data; /* of the selection's size */

    size_t done; /* less than all at the end of the file, or after an error */
    int error;   /* an errno */
};

void independent_access(struct file_access *access);

/* One run of the file, by pread() or pwrite(). Returns how much was done, as above. */
size_t independent_access_run(int descriptor, bool writes, char *bytes, size_t length, off_t offset,
                              int *error);

#endif
