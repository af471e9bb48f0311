#include "comm/mpi/entry.h"
#include "common/text.h"

static const MPI_Datatype scalars[] = {
    MPI_CHAR,
    MPI_SIGNED_CHAR,
    MPI_UNSIGNED_CHAR,
    MPI_BYTE,
    MPI_WCHAR,
    MPI_SHORT,
    MPI_UNSIGNED_SHORT,
    MPI_INT,
    MPI_UNSIGNED,
    MPI_LONG,
    MPI_UNSIGNED_LONG,
    MPI_LONG_LONG_INT,
    MPI_UNSIGNED_LONG_LONG,
    MPI_FLOAT,
    MPI_DOUBLE,
    MPI_LONG_DOUBLE,
    MPI_PACKED,
    MPI_INT8_T,
    MPI_INT16_T,
    MPI_INT32_T,
    MPI_INT64_T,
    MPI_UINT8_T,
    MPI_UINT16_T,
    MPI_UINT32_T,
    MPI_UINT64_T,
    MPI_C_BOOL,
    MPI_AINT,
    MPI_OFFSET,
    MPI_COUNT,
    MPI_CXX_BOOL,
    MPI_CHARACTER,
    MPI_INTEGER,
    MPI_REAL,
    MPI_LOGICAL,
    MPI_DOUBLE_PRECISION,
    MPI_REAL4,
    MPI_REAL8,
    MPI_REAL16,
    MPI_INTEGER1,
    MPI_INTEGER2,
    MPI_INTEGER4,
    MPI_INTEGER8,
    MPI_LB,
    MPI_UB,
};

/* Aligned like their halves. */
static const MPI_Datatype complexes[] = {
    MPI_C_FLOAT_COMPLEX,   MPI_C_DOUBLE_COMPLEX,   MPI_C_LONG_DOUBLE_COMPLEX,
    MPI_CXX_FLOAT_COMPLEX, MPI_CXX_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX,
    MPI_COMPLEX,           MPI_DOUBLE_COMPLEX,     MPI_COMPLEX8,
    MPI_COMPLEX16,         MPI_COMPLEX32,
};

static const struct {
    MPI_Datatype pair;
    MPI_Datatype first;
    MPI_Datatype second;
} pairs[] = {
    {MPI_2INT, MPI_INT, MPI_INT},
    {MPI_2INTEGER, MPI_INTEGER, MPI_INTEGER},
    {MPI_2REAL, MPI_REAL, MPI_REAL},
    {MPI_2DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION},
    {MPI_FLOAT_INT, MPI_FLOAT, MPI_INT},
    {MPI_DOUBLE_INT, MPI_DOUBLE, MPI_INT},
    {MPI_LONG_INT, MPI_LONG, MPI_INT},
    {MPI_SHORT_INT, MPI_SHORT, MPI_INT},
    {MPI_LONG_DOUBLE_INT, MPI_LONG_DOUBLE, MPI_INT},
};

static void add(struct rank *rank, MPI_Datatype handle, struct datatype *type)
{
    if (!type)
        process_abort(rank->process, 1, "out of memory in MPI_Init");
    type->handle = handle;
    type->is_committed = true;
    type->recipe.combiner = MPI_COMBINER_NAMED;
    rank->predefined_types[handle_type_slot(handle)] = type;
}

static struct datatype *create_pair(struct datatype *first, struct datatype *second)
{
    size_t second_offset = first->size > second->alignment ? first->size : second->alignment;
    const struct part parts[] = {
        {.type = first, .block_count = 1, .block_length = 1},
        {.type = second,
         .displacement = (ptrdiff_t)second_offset,
         .block_count = 1,
         .block_length = 1},
    };

    return datatype_create(parts, ARRAY_LENGTH(parts), true);
}

void types_create_predefined(struct rank *rank)
{
    for (size_t i = 0; i < ARRAY_LENGTH(scalars); i++) {
        size_t size = handle_basic_size(scalars[i]);

        add(rank, scalars[i], datatype_create_basic(size, size ? size : 1));
    }
    handle_type(rank, MPI_LB)->has_set_lower_bound = true;
    handle_type(rank, MPI_UB)->has_set_upper_bound = true;
    for (size_t i = 0; i < ARRAY_LENGTH(complexes); i++) {
        size_t size = handle_basic_size(complexes[i]);

        add(rank, complexes[i], datatype_create_basic(size, size / 2));
    }
    for (size_t i = 0; i < ARRAY_LENGTH(pairs); i++)
        add(rank, pairs[i].pair,
            create_pair(handle_type(rank, pairs[i].first), handle_type(rank, pairs[i].second)));
}

static void release_handles(void *object)
{
    struct datatype *type = object;

    type->references -= type->handle_holders - 1;
    datatype_release(type);
}

void types_clear(struct rank *rank)
{
    table_clear(&rank->types, release_handles);
    for (size_t slot = 0; slot < PREDEFINED_TYPE_SLOTS; slot++)
        datatype_release(rank->predefined_types[slot]);
}
