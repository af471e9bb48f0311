/* A datatype's handle, and its recipe. */
#ifndef COMM_MPI_TYPE_USE_H
#define COMM_MPI_TYPE_USE_H

#include "comm/mpi/objects.h"

void type_free(struct call *call, struct datatype *type);
int type_read_recipe(struct call *call, const struct datatype *type, int max_integers,
                     int max_addresses, int max_datatypes, int *integers, MPI_Aint *addresses,
                     MPI_Datatype *datatypes);

#endif
