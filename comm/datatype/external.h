/* MPI's external32 format: big-endian, with a fixed size for each basic type. */
#ifndef COMM_DATATYPE_EXTERNAL_H
#define COMM_DATATYPE_EXTERNAL_H

#include "comm/datatype/datatype.h"

/* Of one element. */
size_t external_size(const struct datatype *type);

/* Between the packed form of `count` elements and their external form. */
void external_encode(const struct datatype *type, size_t count, const void *packed, void *external);
void external_decode(const struct datatype *type, size_t count, const void *external, void *packed);

#endif
