/* Packing by hand, as this machine has the data or in the external32 format. */
#ifndef COMM_MPI_PACKING_H
#define COMM_MPI_PACKING_H

#include "comm/mpi/entry.h"

void packing_copy(struct call *call, bool packs, const struct data *data, char *packed,
                  MPI_Aint room, MPI_Aint *position);

/* The bytes of so many elements, or MPI_UNDEFINED if they are too many. */
MPI_Count packing_measure(size_t element_size, MPI_Count count);

/* As packing_copy(), in external32. */
int packing_convert(struct call *call, bool encodes, const struct data *data, char *external,
                    MPI_Aint room, MPI_Aint *position);

#endif
