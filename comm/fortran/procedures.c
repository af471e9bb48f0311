/* The procedures that C has no function for, and those that MPICH keeps in its modules. */
#include "comm/fortran/descriptor.h"
#include "comm/fortran/names.h"
#include "comm/include/mpi.h"

/* A call that the compiler cannot see into is all that is needed. */
static void synchronise_registers(void)
{
}

F77_NAMES(synchronise_registers, "mpi_f_sync_reg", "MPI_F_SYNC_REG");
F08_NAMES(synchronise_registers, "mpi", "_f_sync_reg_f08ts");

static void answer(int *size, size_t value, int *error)
{
    *size = (int)value;
    if (error)
        *error = MPI_SUCCESS;
}

static void measure_element(const struct descriptor *array, int *size, int *error)
{
    answer(size, array->element_size, error);
}

F08_NAMES(measure_element, "mpi", "_sizeof_f08ts");

#define F08_SIZEOF(type) NAME(measure_element, IN_MODULE("mpi_f08_types", "mpi_sizeof_" type))
F08_SIZEOF("character");
F08_SIZEOF("logical");
F08_SIZEOF("xint8");
F08_SIZEOF("xint16");
F08_SIZEOF("xint32");
F08_SIZEOF("xint64");
F08_SIZEOF("xreal32");
F08_SIZEOF("xreal64");
F08_SIZEOF("xreal128");
F08_SIZEOF("xcomplex32");
F08_SIZEOF("xcomplex64");
F08_SIZEOF("xcomplex128");

/* MPICH's module mpi has a procedure for a scalar and for a vector of each type. */
#define F77_SIZEOF(type, bytes)                                                                    \
    static void measure_##type(const void *variable, int *size, int *error)                        \
    {                                                                                              \
        (void)variable;                                                                            \
        answer(size, bytes, error);                                                                \
    }                                                                                              \
    NAME(measure_##type, IN_MODULE("mpi_sizeofs", "mpi_sizeof_" #type));                           \
    NAME(measure_##type, IN_MODULE("mpi_sizeofs", "mpi_sizeof_" #type "v"))

F77_SIZEOF(ch1, 1);
F77_SIZEOF(l4, 4);
F77_SIZEOF(i1, 1);
F77_SIZEOF(i2, 2);
F77_SIZEOF(i4, 4);
F77_SIZEOF(i8, 8);
F77_SIZEOF(r4, 4);
F77_SIZEOF(r8, 8);
F77_SIZEOF(cx8, 8);
F77_SIZEOF(cx16, 16);

/* Their names in MPICH 4.0. */
F77_SIZEOF(ch, 1);
F77_SIZEOF(l, 4);
F77_SIZEOF(i, 4);
F77_SIZEOF(r, 4);
F77_SIZEOF(d, 8);
F77_SIZEOF(cx, 8);

/* A status has one layout in all languages. */
static void convert_status(const MPI_Status *from, MPI_Status *to, int *error)
{
    *to = *from;
    if (error)
        *error = MPI_SUCCESS;
}

#define STATUS_CONVERSION(way)                                                                     \
    NAME(convert_status, IN_MODULE("mpi_f08_types", "mpi_status_" way));                           \
    NAME(convert_status, IN_MODULE("mpi_f08_types", "pmpi_status_" way))

STATUS_CONVERSION("f2f08");
STATUS_CONVERSION("f082f");
STATUS_CONVERSION("c2f08");
STATUS_CONVERSION("f082c");
