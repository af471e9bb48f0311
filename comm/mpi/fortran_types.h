/* Fortran's kinds of numbers, as gfortran has them, and its way to ignore a status. */
#ifndef COMM_MPI_FORTRAN_TYPES_H
#define COMM_MPI_FORTRAN_TYPES_H

#include "comm/mpi/objects.h"

MPI_Datatype fortran_match_size(struct call *call, int type_class, int size);

/* MPI_UNDEFINED is negative, and so asks for nothing. */
MPI_Datatype fortran_select_kind(struct call *call, int type_class, int precision, int range,
                                 int combiner);

#endif
