/* What MPICH's Fortran binding, libmpichfort, needs of the library beyond MPI itself. */
#ifndef COMM_MPI_FORTRAN_H
#define COMM_MPI_FORTRAN_H

#include "comm/core/program.h"
#include "comm/include/mpi.h"

/* C stores a pointer and Fortran an integer, which C then sees through a pointer. */
enum attribute_kind {
    ATTRIBUTE_POINTER = 0,
    ATTRIBUTE_ADDRESS = 1,
    ATTRIBUTE_INTEGER = 3,
};

int MPII_Comm_set_attr(MPI_Comm comm, int keyval, void *value, enum attribute_kind kind);
int MPII_Type_set_attr(MPI_Datatype datatype, int keyval, void *value, enum attribute_kind kind);
int MPII_Win_set_attr(MPI_Win win, int keyval, void *value, enum attribute_kind kind);
int MPII_Comm_get_attr(MPI_Comm comm, int keyval, void *value, int *flag, enum attribute_kind kind);
int MPII_Type_get_attr(MPI_Datatype datatype, int keyval, void *value, int *flag,
                       enum attribute_kind kind);
int MPII_Win_get_attr(MPI_Win win, int keyval, void *value, int *flag, enum attribute_kind kind);

/* These say that a key's or a request's functions are Fortran's. */
void MPII_Keyval_set_proxy(int keyval, program_function *copy_proxy,
                           program_function *delete_proxy);
void MPII_Grequest_set_lang_f77(MPI_Request request);

#endif
