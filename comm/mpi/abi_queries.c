#include "comm/mpi/abi_queries.h"

#include "common/text.h"

static void set_size(struct rank *rank, struct info *info, const char *key, MPI_Datatype type)
{
    char text[sizeof "255"];

    snprintf(text, sizeof text, "%zu", handle_basic_size(type));
    info_set(rank, info, key, text);
}

struct info *abi_describe_c(struct rank *rank)
{
    struct info *info = info_copy(rank, NULL);

    set_size(rank, info, "mpi_aint_size", MPI_AINT);
    set_size(rank, info, "mpi_count_size", MPI_COUNT);
    set_size(rank, info, "mpi_offset_size", MPI_OFFSET);
    return info;
}

/* The library has all of Fortran's optional types. */
static const char *const optional_types[] = {
    "mpi_logical1_supported",       "mpi_logical2_supported",  "mpi_logical4_supported",
    "mpi_logical8_supported",       "mpi_logical16_supported", "mpi_integer1_supported",
    "mpi_integer2_supported",       "mpi_integer4_supported",  "mpi_integer8_supported",
    "mpi_integer16_supported",      "mpi_real2_supported",     "mpi_real4_supported",
    "mpi_real8_supported",          "mpi_real16_supported",    "mpi_complex4_supported",
    "mpi_complex8_supported",       "mpi_complex16_supported", "mpi_complex32_supported",
    "mpi_double_complex_supported",
};

struct info *abi_describe_fortran(struct rank *rank)
{
    struct info *info = info_copy(rank, NULL);

    set_size(rank, info, "mpi_logical_size", MPI_LOGICAL);
    set_size(rank, info, "mpi_integer_size", MPI_INTEGER);
    set_size(rank, info, "mpi_real_size", MPI_REAL);
    set_size(rank, info, "mpi_double_precision_size", MPI_DOUBLE_PRECISION);
    for (size_t i = 0; i < ARRAY_LENGTH(optional_types); i++)
        info_set(rank, info, optional_types[i], "true");
    return info;
}

bool abi_give_booleans(struct call *call, int size, void *logical_true, void *logical_false)
{
    if (!call_check(call, size == 1 || size == 2 || size == 4 || size == 8 || size == 16,
                    MPI_ERR_ARG, "no LOGICAL has this size"))
        return false;
    memset(logical_false, 0, (size_t)size);
    memset(logical_true, 0, (size_t)size);
    *(char *)logical_true = 1; /* the machine is little-endian */
    return true;
}
