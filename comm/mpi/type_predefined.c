#include "comm/mpi/objects.h"
#include "common/text.h"

#include <stdlib.h>

#define TYPE(type, kind) .handle = (type), .name = #type, .number = (kind)

static const struct predefined {
    const char *name;
    MPI_Datatype handle;
    enum number number;
    MPI_Datatype first; /* of a pair */
    MPI_Datatype second;
} table[] = {
    {TYPE(MPI_CHAR, NUMBER_INT8)},
    {TYPE(MPI_SIGNED_CHAR, NUMBER_INT8)},
    {TYPE(MPI_UNSIGNED_CHAR, NUMBER_UINT8)},
    {TYPE(MPI_BYTE, NUMBER_BYTE)},
    {TYPE(MPI_WCHAR, NUMBER_UINT32)},
    {TYPE(MPI_SHORT, NUMBER_INT16)},
    {TYPE(MPI_UNSIGNED_SHORT, NUMBER_UINT16)},
    {TYPE(MPI_INT, NUMBER_INT32)},
    {TYPE(MPI_UNSIGNED, NUMBER_UINT32)},
    {TYPE(MPI_LONG, NUMBER_INT64)},
    {TYPE(MPI_UNSIGNED_LONG, NUMBER_UINT64)},
    {TYPE(MPI_LONG_LONG_INT, NUMBER_INT64)},
    {TYPE(MPI_UNSIGNED_LONG_LONG, NUMBER_UINT64)},
    {TYPE(MPI_FLOAT, NUMBER_FLOAT)},
    {TYPE(MPI_DOUBLE, NUMBER_DOUBLE)},
    {TYPE(MPI_LONG_DOUBLE, NUMBER_LONG_DOUBLE)},
    {TYPE(MPI_PACKED, NUMBER_NONE)},
    {TYPE(MPI_INT8_T, NUMBER_INT8)},
    {TYPE(MPI_INT16_T, NUMBER_INT16)},
    {TYPE(MPI_INT32_T, NUMBER_INT32)},
    {TYPE(MPI_INT64_T, NUMBER_INT64)},
    {TYPE(MPI_UINT8_T, NUMBER_UINT8)},
    {TYPE(MPI_UINT16_T, NUMBER_UINT16)},
    {TYPE(MPI_UINT32_T, NUMBER_UINT32)},
    {TYPE(MPI_UINT64_T, NUMBER_UINT64)},
    {TYPE(MPI_C_BOOL, NUMBER_BOOL)},
    {TYPE(MPI_AINT, NUMBER_INT64)},
    {TYPE(MPI_OFFSET, NUMBER_INT64)},
    {TYPE(MPI_COUNT, NUMBER_INT64)},
    {TYPE(MPI_CXX_BOOL, NUMBER_BOOL)},
    {TYPE(MPI_CHARACTER, NUMBER_UINT8)},
    {TYPE(MPI_INTEGER, NUMBER_INT32)},
    {TYPE(MPI_REAL, NUMBER_FLOAT)},
    {TYPE(MPI_LOGICAL, NUMBER_LOGICAL)},
    {TYPE(MPI_LOGICAL1, NUMBER_BOOL)},
    {TYPE(MPI_LOGICAL2, NUMBER_LOGICAL2)},
    {TYPE(MPI_LOGICAL4, NUMBER_LOGICAL)},
    {TYPE(MPI_LOGICAL8, NUMBER_LOGICAL8)},
    {TYPE(MPI_LOGICAL16, NUMBER_LOGICAL16)},
    {TYPE(MPI_DOUBLE_PRECISION, NUMBER_DOUBLE)},
    {TYPE(MPI_REAL4, NUMBER_FLOAT)},
    {TYPE(MPI_REAL8, NUMBER_DOUBLE)},
    {TYPE(MPI_REAL16, NUMBER_QUAD)},
    {TYPE(MPI_INTEGER1, NUMBER_INT8)},
    {TYPE(MPI_INTEGER2, NUMBER_INT16)},
    {TYPE(MPI_INTEGER4, NUMBER_INT32)},
    {TYPE(MPI_INTEGER8, NUMBER_INT64)},
    {TYPE(MPI_INTEGER16, NUMBER_INT128)},
    {TYPE(MPI_REAL2, NUMBER_HALF)},
    {TYPE(MPIX_C_FLOAT16, NUMBER_HALF)},
    {TYPE(MPIX_BFLOAT16, NUMBER_BFLOAT)},
    {TYPE(MPI_LB, NUMBER_NONE)},
    {TYPE(MPI_UB, NUMBER_NONE)},
    {TYPE(MPI_C_COMPLEX, NUMBER_FLOAT_COMPLEX)},
    {TYPE(MPI_C_DOUBLE_COMPLEX, NUMBER_DOUBLE_COMPLEX)},
    {TYPE(MPI_C_LONG_DOUBLE_COMPLEX, NUMBER_LONG_DOUBLE_COMPLEX)},
    {TYPE(MPI_CXX_FLOAT_COMPLEX, NUMBER_FLOAT_COMPLEX)},
    {TYPE(MPI_CXX_DOUBLE_COMPLEX, NUMBER_DOUBLE_COMPLEX)},
    {TYPE(MPI_CXX_LONG_DOUBLE_COMPLEX, NUMBER_LONG_DOUBLE_COMPLEX)},
    {TYPE(MPI_COMPLEX, NUMBER_FLOAT_COMPLEX)},
    {TYPE(MPI_DOUBLE_COMPLEX, NUMBER_DOUBLE_COMPLEX)},
    {TYPE(MPI_COMPLEX4, NUMBER_HALF_COMPLEX)},
    {TYPE(MPI_COMPLEX8, NUMBER_FLOAT_COMPLEX)},
    {TYPE(MPI_COMPLEX16, NUMBER_DOUBLE_COMPLEX)},
    {TYPE(MPI_COMPLEX32, NUMBER_QUAD_COMPLEX)},
    {TYPE(MPI_2INT, NUMBER_INT_INT), .first = MPI_INT, .second = MPI_INT},
    {TYPE(MPI_2INTEGER, NUMBER_INT_INT), .first = MPI_INTEGER, .second = MPI_INTEGER},
    {TYPE(MPI_2REAL, NUMBER_FLOAT_FLOAT), .first = MPI_REAL, .second = MPI_REAL},
    {TYPE(MPI_2DOUBLE_PRECISION, NUMBER_DOUBLE_DOUBLE), .first = MPI_DOUBLE_PRECISION,
     .second = MPI_DOUBLE_PRECISION},
    {TYPE(MPI_FLOAT_INT, NUMBER_FLOAT_INT), .first = MPI_FLOAT, .second = MPI_INT},
    {TYPE(MPI_DOUBLE_INT, NUMBER_DOUBLE_INT), .first = MPI_DOUBLE, .second = MPI_INT},
    {TYPE(MPI_LONG_INT, NUMBER_LONG_INT), .first = MPI_LONG, .second = MPI_INT},
    {TYPE(MPI_SHORT_INT, NUMBER_SHORT_INT), .first = MPI_SHORT, .second = MPI_INT},
    {TYPE(MPI_LONG_DOUBLE_INT, NUMBER_LONG_DOUBLE_INT), .first = MPI_LONG_DOUBLE,
     .second = MPI_INT},
};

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

static struct datatype *create(const struct rank *rank, const struct predefined *row)
{
    size_t size = handle_basic_size(row->handle);

    if (row->first)
        return create_pair(handle_type(rank, row->first), handle_type(rank, row->second));
    return datatype_create_basic(size, number_is_complex(row->number) ? size / 2 : size ? size : 1);
}

void types_create_predefined(struct rank *rank)
{
    for (const struct predefined *row = table; row < table + ARRAY_LENGTH(table); row++) {
        struct datatype *type = create(rank, row);

        if (!type)
            process_abort(rank->process, 1, "out of memory in MPI_Init");
        type->handle = row->handle;
        type->name = strdup(row->name);
        type->number = row->number;
        type->is_committed = type->is_permanent = true;
        type->is_halved_outside =
            row->handle == MPI_LONG || row->handle == MPI_UNSIGNED_LONG || row->handle == MPI_WCHAR;
        type->has_set_lower_bound = row->handle == MPI_LB;
        type->has_set_upper_bound = row->handle == MPI_UB;
        type->recipe.combiner = MPI_COMBINER_NAMED;
        rank->predefined_types[handle_type_slot(row->handle)] = type;
    }
}

MPI_Datatype types_find_pair(MPI_Datatype value, MPI_Datatype index)
{
    for (const struct predefined *row = table; row < table + ARRAY_LENGTH(table); row++)
        if (row->first == value && row->second == index)
            return row->handle;
    return MPI_DATATYPE_NULL;
}

static void release_handles(void *object)
{
    struct datatype *type = object;

    attributes_drop(&type->attributes);
    type->references -= type->handle_holders ? type->handle_holders - 1 : 0;
    datatype_release(type);
}

void types_clear(struct rank *rank)
{
    table_clear(&rank->types, release_handles);
    for (size_t slot = 0; slot < PREDEFINED_TYPE_SLOTS; slot++)
        if (rank->predefined_types[slot])
            release_handles(rank->predefined_types[slot]);
}
