/* In Fortran, MPI_IN_PLACE and its like are variables, which the binding knows by their addresses.
 * mpif.h and the module mpi have them in common blocks, and mpi_f08 has its own. Their names and
 * layouts are MPICH's. Each function here gives C's value for a sentinel, or else its argument. */
#ifndef COMM_FORTRAN_SENTINELS_H
#define COMM_FORTRAN_SENTINELS_H

#include "comm/fortran/names.h"
#include "comm/include/mpi.h"

#include <stdbool.h>

#define F08_VARIABLE(name) __asm__(IN_MODULE("mpi_f08_link_constants", name))

extern struct buffer_block {
    int bottom, in_place;
    MPI_Status status_ignore;
} f77_buffers __asm__("mpipriv1_");

extern struct array_block {
    MPI_Status statuses_ignore;
    int errcodes_ignore;
} f77_arrays __asm__("mpipriv2_");

extern struct text_block {
    char argvs_null, argv_null;
} f77_texts __asm__("mpiprivc_");

extern int f77_unweighted __asm__("mpifcmb5_");
extern int f77_weights_empty __asm__("mpifcmb9_");
extern int f77_buffer_automatic __asm__("mpifcmba_");

extern int f08_bottom __asm__("MPIR_F08_MPI_BOTTOM");
extern int f08_in_place __asm__("MPIR_F08_MPI_IN_PLACE");
extern MPI_Status f08_status_ignore __asm__("MPIR_F08_MPI_STATUS_IGNORE_OBJ");
extern MPI_Status f08_statuses_ignore __asm__("MPIR_F08_MPI_STATUSES_IGNORE_OBJ");
extern int f08_buffer_automatic F08_VARIABLE("mpi_buffer_automatic");
extern int f08_errcodes_ignore F08_VARIABLE("mpi_errcodes_ignore");
extern int f08_unweighted F08_VARIABLE("mpi_unweighted");
extern int f08_weights_empty F08_VARIABLE("mpi_weights_empty");
extern char f08_argv_null F08_VARIABLE("mpi_argv_null");
extern char f08_argvs_null F08_VARIABLE("mpi_argvs_null");

void *sentinel_buffer(void *buffer);
MPI_Status *sentinel_status(MPI_Status *status); /* one, or an array */
int *sentinel_weights(int *weights);
int *sentinel_error_codes(int *codes);

/* MPI_ARGV_NULL or MPI_ARGVS_NULL. */
bool sentinel_is_no_arguments(const char *arguments);

#endif
