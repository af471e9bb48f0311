#include "comm/fortran/callbacks.h"

#include "comm/fortran/failure.h"
#include "comm/fortran/names.h"
#include "comm/mpi/fortran.h"

#include <stdbool.h>
#include <stdlib.h>

/* Attributes. A value has the size of a pointer. On a little-endian machine, a function that takes
 * it for an INTEGER sees its lower half. */

typedef void copying(int *handle, int *key, void *state, void *value, void *copy, int *flag,
                     int *error);
typedef void deleting(int *handle, int *key, void *value, void *state, int *error);

static int copy_attribute(copying *copy, int handle, int key, void *state, int kind, void *value,
                          MPI_Aint *new_value, int *flag)
{
    int error = MPI_SUCCESS;

    (void)kind;
    copy(&handle, &key, &state, &value, new_value, flag, &error);
    return error;
}

static int copy_narrow_attribute(copying *copy, int handle, int key, void *state, int kind,
                                 void *value, MPI_Aint *new_value, int *flag)
{
    int error = copy_attribute(copy, handle, key, state, kind, value, new_value, flag);

    *new_value = (int)*new_value;
    return error;
}

static int delete_attribute(deleting *delete, int handle, int key, int kind, void *value,
                            void *state)
{
    int error = MPI_SUCCESS;

    (void)kind;
    delete (&handle, &key, &value, &state, &error);
    return error;
}

void callbacks_adopt_key(int key)
{
    MPII_Keyval_set_proxy(key, (program_function *)copy_attribute,
                          (program_function *)delete_attribute);
}

void callbacks_adopt_narrow_key(int key)
{
    MPII_Keyval_set_proxy(key, (program_function *)copy_narrow_attribute,
                          (program_function *)delete_attribute);
}

/* The predefined functions. Programs may call them too. */

#define UNUSED __attribute__((unused))
#define WHOSE int *handle UNUSED, int *key UNUSED

static void duplicate(WHOSE, void *state UNUSED, const MPI_Aint *value, MPI_Aint *copy, int *flag,
                      int *error)
{
    *copy = *value;
    *flag = true;
    *error = MPI_SUCCESS;
}

static void duplicate_narrow(WHOSE, void *state UNUSED, const int *value, int *copy, int *flag,
                             int *error)
{
    *copy = *value;
    *flag = true;
    *error = MPI_SUCCESS;
}

static void copy_nothing(WHOSE, void *state UNUSED, void *value UNUSED, void *copy UNUSED,
                         int *flag, int *error)
{
    *flag = false;
    *error = MPI_SUCCESS;
}

static void delete_nothing(WHOSE, void *value UNUSED, void *state UNUSED, int *error)
{
    *error = MPI_SUCCESS;
}

/* Only its address matters. */
static void convert_nothing(void)
{
}

#define PREDEFINED(target, lower, upper)                                                           \
    F77_NAMES(target, lower, upper);                                                               \
    NAME(target, IN_MODULE("mpi_f08_callbacks", lower))

#define PREDEFINED_FOR(lower, upper)                                                               \
    PREDEFINED(duplicate, lower "_dup_fn", upper "_DUP_FN");                                       \
    PREDEFINED(copy_nothing, lower "_null_copy_fn", upper "_NULL_COPY_FN");                        \
    PREDEFINED(delete_nothing, lower "_null_delete_fn", upper "_NULL_DELETE_FN")

PREDEFINED_FOR("mpi_comm", "MPI_COMM");
PREDEFINED_FOR("mpi_type", "MPI_TYPE");
PREDEFINED_FOR("mpi_win", "MPI_WIN");
PREDEFINED(convert_nothing, "mpi_conversion_fn_null", "MPI_CONVERSION_FN_NULL");
PREDEFINED(convert_nothing, "mpi_conversion_fn_null_c", "MPI_CONVERSION_FN_NULL_C");
F77_NAMES(duplicate_narrow, "mpi_dup_fn", "MPI_DUP_FN");
F77_NAMES(copy_nothing, "mpi_null_copy_fn", "MPI_NULL_COPY_FN");
F77_NAMES(delete_nothing, "mpi_null_delete_fn", "MPI_NULL_DELETE_FN");

/* Data representations. Counts are passed as values are above, whichever their width. */

typedef void converting(void *user_buffer, MPI_Datatype *type, void *count, void *file_buffer,
                        MPI_Offset *position, void *state, int *error);
typedef void measuring(MPI_Datatype *type, MPI_Aint *extent, void *state, int *error);

struct representation {
    program_function *read, *write, *measure;
    void *state;
};

static int convert(program_function *function, void *user_buffer, MPI_Datatype type,
                   MPI_Count count, void *file_buffer, MPI_Offset position, void *state)
{
    int error = MPI_SUCCESS;

    ((converting *)function)(user_buffer, &type, &count, file_buffer, &position, &state, &error);
    return error;
}

static int read_data(void *user_buffer, MPI_Datatype type, MPI_Count count, void *file_buffer,
                     MPI_Offset position, void *representation)
{
    const struct representation *own = representation;

    return convert(own->read, user_buffer, type, count, file_buffer, position, own->state);
}

static int write_data(void *user_buffer, MPI_Datatype type, MPI_Count count, void *file_buffer,
                      MPI_Offset position, void *representation)
{
    const struct representation *own = representation;

    return convert(own->write, user_buffer, type, count, file_buffer, position, own->state);
}

static int measure_type(MPI_Datatype type, MPI_Aint *extent, void *representation)
{
    struct representation *own = representation;
    int error = MPI_SUCCESS;

    ((measuring *)own->measure)(&type, extent, &own->state, &error);
    return error;
}

/* MPI has no way to remove a representation. */
static int register_representation(const char *name, struct representation model)
{
    struct representation *own = fortran_allocate(1, sizeof *own);

    *own = model;
    int error = PMPI_Register_datarep_c(name, own->read == convert_nothing ? NULL : read_data,
                                        own->write == convert_nothing ? NULL : write_data,
                                        measure_type, own);
    if (error)
        free(own);
    return error;
}

#define REPRESENTATION(read, write, measure, state)                                                \
    ((struct representation){(program_function *)(read), (program_function *)(write),              \
                             (program_function *)(measure), (state)})

int callbacks_register_datarep(const char *name, MPI_Datarep_conversion_function *read,
                               MPI_Datarep_conversion_function *write,
                               MPI_Datarep_extent_function *measure, void *state)
{
    return register_representation(name, REPRESENTATION(read, write, measure, state));
}

int callbacks_register_large_datarep(const char *name, MPI_Datarep_conversion_function_c *read,
                                     MPI_Datarep_conversion_function_c *write,
                                     MPI_Datarep_extent_function *measure, void *state)
{
    return register_representation(name, REPRESENTATION(read, write, measure, state));
}
