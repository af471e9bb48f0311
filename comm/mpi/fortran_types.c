#include "comm/mpi/fortran_types.h"

#include "common/text.h"

#include <float.h>
#include <stdlib.h>

/* The Fortran binding sets these when it is loaded. */
MPI_Fint *MPI_F_STATUS_IGNORE;
MPI_Fint *MPI_F_STATUSES_IGNORE;
MPI_F08_status *MPI_F08_STATUS_IGNORE;
MPI_F08_status *MPI_F08_STATUSES_IGNORE;

/* For a type that gfortran lacks, so that SELECTED_REAL_KIND never gives it. */
#define NO_KIND INT_MIN

/* Each with the decimal digits and the decimal exponent that it holds. */
static const struct kind {
    int type_class;
    int precision;
    int range;
    MPI_Datatype type;
} kinds[] = {
    {MPI_TYPECLASS_INTEGER, 0, 2, MPI_INTEGER1},
    {MPI_TYPECLASS_INTEGER, 0, 4, MPI_INTEGER2},
    {MPI_TYPECLASS_INTEGER, 0, 9, MPI_INTEGER4},
    {MPI_TYPECLASS_INTEGER, 0, 18, MPI_INTEGER8},
    {MPI_TYPECLASS_INTEGER, 0, 38, MPI_INTEGER16},
    {MPI_TYPECLASS_REAL, NO_KIND, NO_KIND, MPI_REAL2},
    {MPI_TYPECLASS_REAL, 6, 37, MPI_REAL4},
    {MPI_TYPECLASS_REAL, 15, 307, MPI_REAL8},
    {MPI_TYPECLASS_REAL, LDBL_DIG, 4931, MPI_LONG_DOUBLE},
    {MPI_TYPECLASS_REAL, 33, 4931, MPI_REAL16},
    {MPI_TYPECLASS_COMPLEX, NO_KIND, NO_KIND, MPI_COMPLEX4},
    {MPI_TYPECLASS_COMPLEX, 6, 37, MPI_COMPLEX8},
    {MPI_TYPECLASS_COMPLEX, 15, 307, MPI_COMPLEX16},
    {MPI_TYPECLASS_COMPLEX, LDBL_DIG, 4931, MPI_C_LONG_DOUBLE_COMPLEX},
    {MPI_TYPECLASS_COMPLEX, 33, 4931, MPI_COMPLEX32},
};

MPI_Datatype fortran_match_size(struct call *call, int type_class, int size)
{
    for (size_t i = ARRAY_LENGTH(kinds); i-- > 0;)
        if (kinds[i].type_class == type_class && (int)handle_basic_size(kinds[i].type) == size)
            return kinds[i].type;
    call_check(call, false, MPI_ERR_ARG, "no type of that class has that size");
    return MPI_DATATYPE_NULL;
}

/* The same arguments must give the same handle, which the program cannot free. */
static MPI_Datatype find_or_create(struct call *call, const struct datatype *model,
                                   struct recipe recipe)
{
    size_t size = (size_t)recipe.integer_count * sizeof(int);

    for (uint32_t index = 0; index < call->rank->types.size; index++) {
        const struct datatype *known = table_get(&call->rank->types, index);

        if (known && known->recipe.combiner == recipe.combiner &&
            memcmp(known->recipe.integers, recipe.integers, size) == 0)
            return known->handle;
    }

    struct datatype *type = datatype_create_basic(model->size, model->alignment);
    if (!type)
        process_abort(call->rank->process, 1, "out of memory for a datatype");
    type->number = model->number;
    type->is_committed = type->is_permanent = true;
    type->recipe = recipe;
    type->recipe.integers =
        memcpy(call_allocate_integers(call, recipe.integer_count), recipe.integers, size);
    return type_give_handle(call, type);
}

MPI_Datatype fortran_select_kind(struct call *call, int type_class, int precision, int range,
                                 int combiner)
{
    int integers[] = {precision, range};
    bool has_precision = type_class != MPI_TYPECLASS_INTEGER;
    struct recipe recipe = {.combiner = combiner,
                            .integer_count = 1 + has_precision,
                            .integers = &integers[!has_precision]};

    for (const struct kind *kind = kinds; kind < kinds + ARRAY_LENGTH(kinds); kind++)
        if (kind->type_class == type_class && kind->precision >= precision && kind->range >= range)
            return find_or_create(call, handle_type(call->rank, kind->type), recipe);
    call_check(call, false, MPI_ERR_ARG, "no type has that precision and range");
    return MPI_DATATYPE_NULL;
}
