/* Fortran's callbacks take all by reference, and return their error in a last argument. Operations
 * and error handlers need no help, since C's do the same. */
#ifndef COMM_FORTRAN_CALLBACKS_H
#define COMM_FORTRAN_CALLBACKS_H

#include "comm/include/mpi.h"

/* These say that a new key's functions are Fortran's. A narrow key's values are INTEGERs. */
void callbacks_adopt_key(int key);
void callbacks_adopt_narrow_key(int key);

/* As MPI_Register_datarep and its large form, for Fortran's functions under C's types. */
int callbacks_register_datarep(const char *name, MPI_Datarep_conversion_function *read,
                               MPI_Datarep_conversion_function *write,
                               MPI_Datarep_extent_function *measure, void *state);
int callbacks_register_large_datarep(const char *name, MPI_Datarep_conversion_function_c *read,
                                     MPI_Datarep_conversion_function_c *write,
                                     MPI_Datarep_extent_function *measure, void *state);

#endif
