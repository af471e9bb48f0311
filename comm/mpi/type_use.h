/* A datatype's handle, and its recipe. */
#ifndef COMM_MPI_TYPE_USE_H
#define COMM_MPI_TYPE_USE_H

#include "comm/mpi/objects.h"

/* For the program to free, unless the type is predefined. */
MPI_Datatype type_share_handle(struct call *call, struct datatype *type);

void type_free(struct call *call, struct datatype *type);

/* The program's arrays for a recipe, with their lengths. */
struct recipe_room {
    MPI_Count integer_room;
    MPI_Count address_room;
    MPI_Count large_room;
    MPI_Count type_room;
    int *integers;
    MPI_Aint *addresses;
    MPI_Count *large;
    MPI_Datatype *types;
};

bool call_check_small_recipe(struct call *call, const struct datatype *type);
void type_read_recipe(struct call *call, const struct datatype *type,
                      const struct recipe_room *room);

#endif
