/* How data is represented in a file: as in memory, as external32, or by the program's functions. */
#ifndef COMM_MPI_REPRESENTATION_H
#define COMM_MPI_REPRESENTATION_H

#include "comm/mpi/objects.h"

struct representation {
    char name[MPI_MAX_DATAREP_STRING];
    bool is_native;
    bool is_large;          /* the next two count in an MPI_Count */
    program_function *read; /* each is NULL for a plain copy */
    program_function *write;
    program_function *measure; /* NULL in a predefined one */
    void *state;
};

/* NULL if there is none of that name. */
const struct representation *representation_find(const struct rank *rank, const char *name);

void representation_register(struct call *call, const char *name, struct representation functions);

/* A reference to the type as it is in a file. NULL after it has raised an error. */
struct datatype *representation_find_type(struct call *call,
                                          const struct representation *representation,
                                          struct datatype *type);

/* Data on its way between memory and a file whose representation is not native. */
struct conversion {
    const struct representation *representation;
    struct data data;
    struct datatype *type_in_file;
    struct data converted; /* packed, as in the file */
};

/* False after it has raised an error. Otherwise it must be ended. */
bool conversion_start(struct call *call, struct conversion *conversion,
                      const struct representation *representation, const struct data *data);
void conversion_end(struct rank *rank, struct conversion *conversion);

/* These two return a failure's number. The first makes room for the converted data, and fills that
 * for a write. The second is for so many bytes that have been read into it. */
int conversion_prepare(struct conversion *conversion, bool writes);
int conversion_decode(struct conversion *conversion, size_t size);

/* What so many bytes in the file are in memory. */
size_t conversion_measure(const struct conversion *conversion, size_t size);

#endif
