/* The constructors of datatypes. Each turns its arguments into parts or dimensions, and keeps them
 * as the type's recipe. It returns one reference, or NULL after an error. */
#ifndef COMM_MPI_TYPE_CREATE_H
#define COMM_MPI_TYPE_CREATE_H

#include "comm/mpi/objects.h"

/* The blocks of an indexed type or of a struct. */
struct block_list {
    int combiner;
    MPI_Count count;
    struct numbers lengths;       /* each block's, or by the combiner one for all */
    struct numbers displacements; /* by the combiner, in elements or in bytes */
    struct datatype *type;        /* of all; or else */
    const MPI_Datatype *types;
};

bool call_check_block_length(struct call *call, MPI_Count block_length);
struct datatype *type_create_contiguous(struct call *call, MPI_Count count, struct datatype *old);
struct datatype *type_create_vector(struct call *call, MPI_Count count, MPI_Count block_length,
                                    MPI_Count stride, struct datatype *old);
struct datatype *type_create_hvector(struct call *call, MPI_Count count, MPI_Count block_length,
                                     MPI_Aint stride, struct datatype *old);

/* It gives the handle itself, as the callbacks of the attributes need that. */
void type_duplicate(struct call *call, struct datatype *old, MPI_Datatype *handle);

struct datatype *type_create_blocks(struct call *call, const struct block_list *list);
struct datatype *type_create_resized(struct call *call, struct datatype *old, MPI_Aint lower_bound,
                                     MPI_Aint extent);
struct datatype *type_create_subarray(struct call *call, int ndims, struct numbers sizes,
                                      struct numbers subsizes, struct numbers starts, int order,
                                      struct datatype *oldtype);
struct datatype *type_create_darray(struct call *call, int size, int rank, int ndims,
                                    struct numbers gsizes, const int *distribs, const int *dargs,
                                    const int *psizes, int order, struct datatype *oldtype);

#endif
