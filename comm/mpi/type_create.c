#include "comm/mpi/type_create.h"

#include "comm/mpi/type_use.h"

#include <limits.h>
#include <stdlib.h>

/* Where a recipe keeps an argument. A large-count form keeps both of the last two as large counts.
 */
enum span_kind {
    SPAN_END,
    SPAN_INTEGERS,
    SPAN_COUNTS,
    SPAN_ADDRESSES
};

struct span {
    enum span_kind kind;
    struct numbers values;
    MPI_Count count;
};

#define ONE(kind, value) ((struct span){kind, NUMBERS(&(value)), 1})

struct arguments {
    int combiner;
    struct span spans[9];
    struct datatype *const *types;
    int type_count;
};

static bool write_recipe(struct recipe *recipe, const struct arguments *arguments, bool is_large)
{
    size_t total = 1;

    for (const struct span *span = arguments->spans; span->kind != SPAN_END; span++)
        total += (size_t)span->count;
    recipe->combiner = arguments->combiner;
    recipe->integers = calloc(total, sizeof *recipe->integers);
    *(is_large ? &recipe->large : &recipe->addresses) = calloc(total, sizeof(ptrdiff_t));
    recipe->types = calloc((size_t)arguments->type_count + 1, sizeof(struct datatype *));
    if (!recipe->integers || (!recipe->large && !recipe->addresses) || !recipe->types ||
        total > INT_MAX)
        return false;

    for (const struct span *span = arguments->spans; span->kind != SPAN_END; span++) {
        for (MPI_Count i = 0; i < span->count; i++) {
            if (is_large && span->kind != SPAN_INTEGERS)
                recipe->large[recipe->large_count++] = numbers_at(span->values, i);
            else if (span->kind == SPAN_ADDRESSES)
                recipe->addresses[recipe->address_count++] = numbers_at(span->values, i);
            else
                recipe->integers[recipe->integer_count++] = (int)numbers_at(span->values, i);
        }
    }
    for (int i = 0; i < arguments->type_count; i++)
        recipe->types[recipe->type_count++] = datatype_hold(arguments->types[i]);
    return true;
}

/* `type` is NULL if it could not be made. */
static struct datatype *add_recipe(struct call *call, struct datatype *type,
                                   const struct arguments *arguments)
{
    if (call_check(call, type && write_recipe(&type->recipe, arguments, call->is_large),
                   MPI_ERR_ARG, "the type is too large"))
        return type;
    datatype_release(type);
    return NULL;
}

static bool to_bytes(struct call *call, MPI_Count elements, const struct datatype *type,
                     MPI_Aint *bytes)
{
    return call_check(call, !__builtin_mul_overflow(elements, type->extent, bytes), MPI_ERR_ARG,
                      "the type is too large");
}

bool call_check_block_length(struct call *call, MPI_Count block_length)
{
    return call_check(call, block_length >= 0, MPI_ERR_ARG, "a block's length is negative");
}

/* The stride is in bytes. */
static struct datatype *create_vector(struct call *call, MPI_Count count, MPI_Count block_length,
                                      MPI_Aint stride, const struct arguments *arguments)
{
    struct part part = {.type = *arguments->types,
                        .block_count = (size_t)count,
                        .stride = stride,
                        .block_length = (size_t)block_length};
    bool is_too_large = __builtin_mul_overflow(count, block_length, &(MPI_Count){0});

    return add_recipe(call, is_too_large ? NULL : datatype_create(&part, 1, false), arguments);
}

struct datatype *type_create_contiguous(struct call *call, MPI_Count count, struct datatype *old)
{
    struct arguments arguments = {MPI_COMBINER_CONTIGUOUS, {ONE(SPAN_COUNTS, count)}, &old, 1};

    return create_vector(call, count, 1, old->extent, &arguments);
}

struct datatype *type_create_vector(struct call *call, MPI_Count count, MPI_Count block_length,
                                    MPI_Count stride, struct datatype *old)
{
    struct arguments arguments = {
        MPI_COMBINER_VECTOR,
        {ONE(SPAN_COUNTS, count), ONE(SPAN_COUNTS, block_length), ONE(SPAN_COUNTS, stride)},
        &old,
        1};
    MPI_Aint bytes;

    return to_bytes(call, stride, old, &bytes)
               ? create_vector(call, count, block_length, bytes, &arguments)
               : NULL;
}

struct datatype *type_create_hvector(struct call *call, MPI_Count count, MPI_Count block_length,
                                     MPI_Aint stride, struct datatype *old)
{
    struct arguments arguments = {
        MPI_COMBINER_HVECTOR,
        {ONE(SPAN_COUNTS, count), ONE(SPAN_COUNTS, block_length), ONE(SPAN_ADDRESSES, stride)},
        &old,
        1};

    return create_vector(call, count, block_length, stride, &arguments);
}

void type_duplicate(struct call *call, struct datatype *old, MPI_Datatype *handle)
{
    struct arguments arguments = {MPI_COMBINER_DUP, {{0}}, &old, 1};
    struct datatype *copy = create_vector(call, 1, 1, 0, &arguments);

    if (!copy)
        return;
    copy->is_committed = old->is_committed;
    *handle = type_give_handle(call, copy);
    if (!attributes_copy(call, old->attributes, old->handle, &copy->attributes)) {
        type_free(call, copy);
        *handle = MPI_DATATYPE_NULL;
    }
}

static bool has_one_length(const struct block_list *list)
{
    return list->combiner == MPI_COMBINER_INDEXED_BLOCK ||
           list->combiner == MPI_COMBINER_HINDEXED_BLOCK;
}

static bool is_in_bytes(const struct block_list *list)
{
    return list->combiner != MPI_COMBINER_INDEXED && list->combiner != MPI_COMBINER_INDEXED_BLOCK;
}

static bool read_block(struct call *call, const struct block_list *list, int block,
                       struct part *part)
{
    part->type = list->type;
    if (!call_check(
            call, list->lengths.values && (list->type || list->types) && list->displacements.values,
            MPI_ERR_ARG, "a pointer is null") ||
        (!list->type && !call_find_type(call, list->types[block], &part->type)))
        return false;

    MPI_Count length = numbers_at(list->lengths, has_one_length(list) ? 0 : block);
    part->block_count = 1;
    part->block_length = (size_t)length;
    part->displacement = numbers_at(list->displacements, block);
    return call_check_block_length(call, length) &&
           (is_in_bytes(list) ||
            to_bytes(call, part->displacement, part->type, &part->displacement));
}

struct datatype *type_create_blocks(struct call *call, const struct block_list *list)
{
    if (!call_check(call, list->count < INT_MAX, MPI_ERR_COUNT, "there are too many blocks"))
        return NULL;

    int count = (int)list->count;
    struct part *parts = calloc((size_t)count + 1, sizeof *parts);
    struct datatype **types = calloc((size_t)count + 1, sizeof(struct datatype *));
    struct arguments arguments = {
        list->combiner,
        {ONE(SPAN_COUNTS, count),
         {SPAN_COUNTS, list->lengths, has_one_length(list) ? 1 : count},
         {is_in_bytes(list) ? SPAN_ADDRESSES : SPAN_COUNTS, list->displacements, count}},
        list->type ? &list->type : types,
        list->type ? 1 : count};
    bool is_valid = call_check(call, parts && types, MPI_ERR_NO_MEM, "the type is too large");

    for (int block = 0; is_valid && block < count; block++) {
        is_valid = read_block(call, list, block, &parts[block]);
        types[block] = parts[block].type;
    }

    struct datatype *created =
        is_valid ? add_recipe(call, datatype_create(parts, (size_t)count, !list->type), &arguments)
                 : NULL;
    free(parts);
    free(types);
    return created;
}

struct datatype *type_create_resized(struct call *call, struct datatype *old, MPI_Aint lower_bound,
                                     MPI_Aint extent)
{
    struct arguments arguments = {MPI_COMBINER_RESIZED,
                                  {ONE(SPAN_ADDRESSES, lower_bound), ONE(SPAN_ADDRESSES, extent)},
                                  &old,
                                  1};

    return add_recipe(call, datatype_create_resized(old, lower_bound, extent), &arguments);
}

/* Room for an array's dimensions, after the checks that both kinds share; or NULL. */
static struct dimension *begin_array(struct call *call, int dimension_count, int order,
                                     const struct arguments *arguments)
{
    if (!call_check(call, dimension_count > 0, MPI_ERR_DIMS, "there must be at least one") ||
        !call_check(call, order == MPI_ORDER_C || order == MPI_ORDER_FORTRAN, MPI_ERR_ARG,
                    "the order is none"))
        return NULL;
    for (const struct span *span = arguments->spans; span->kind != SPAN_END; span++)
        if (!call_check_pointer(call, span->values.values))
            return NULL;

    struct dimension *dimensions = calloc((size_t)dimension_count, sizeof *dimensions);
    call_check(call, dimensions != NULL, MPI_ERR_NO_MEM, "there are too many dimensions");
    return dimensions;
}

static struct datatype *end_array(struct call *call, struct dimension *dimensions,
                                  int dimension_count, const struct arguments *arguments)
{
    struct datatype *created = call->result == MPI_SUCCESS
                                   ? add_recipe(call,
                                                datatype_create_array(*arguments->types, dimensions,
                                                                      (size_t)dimension_count),
                                                arguments)
                                   : NULL;

    free(dimensions);
    return created;
}

struct datatype *type_create_subarray(struct call *call, int ndims, struct numbers sizes,
                                      struct numbers subsizes, struct numbers starts, int order,
                                      struct datatype *oldtype)
{
    struct arguments arguments = {MPI_COMBINER_SUBARRAY,
                                  {ONE(SPAN_INTEGERS, ndims),
                                   {SPAN_COUNTS, sizes, ndims},
                                   {SPAN_COUNTS, subsizes, ndims},
                                   {SPAN_COUNTS, starts, ndims},
                                   ONE(SPAN_INTEGERS, order)},
                                  &oldtype,
                                  1};
    struct dimension *dimensions = begin_array(call, ndims, order, &arguments);

    for (int i = 0; dimensions && i < ndims && !call->result; i++) {
        MPI_Count size = numbers_at(sizes, i);
        MPI_Count subsize = numbers_at(subsizes, i);
        MPI_Count start = numbers_at(starts, i);

        if (call_check(call, size > 0 && subsize >= 0 && start >= 0 && start <= size - subsize,
                       MPI_ERR_ARG, "the subarray is not within the array"))
            dimensions[order == MPI_ORDER_C ? ndims - 1 - i : i] =
                (struct dimension){(size_t)size, (size_t)start, (size_t)subsize, (size_t)size + 1};
    }
    return end_array(call, dimensions, ndims, &arguments);
}

/* The share of one dimension that falls to the process at `place` among `process_count`. */
static struct dimension distribute(struct call *call, MPI_Count size, int distribution,
                                   int argument, int process_count, int place)
{
    long long even_share = (size - 1) / process_count + 1;
    long long block = distribution == MPI_DISTRIBUTE_NONE    ? size
                      : argument != MPI_DISTRIBUTE_DFLT_DARG ? argument
                      : distribution == MPI_DISTRIBUTE_BLOCK ? even_share
                                                             : 1;

    call_check(call,
               block > 0 && (distribution == MPI_DISTRIBUTE_CYCLIC ||
                             (distribution == MPI_DISTRIBUTE_BLOCK && block >= even_share) ||
                             (distribution == MPI_DISTRIBUTE_NONE && process_count == 1)),
               MPI_ERR_ARG, "a distribution does not cover its dimension");
    return (struct dimension){(size_t)size, (size_t)(place * block), (size_t)block,
                              (size_t)(process_count * block)};
}

struct datatype *type_create_darray(struct call *call, int size, int rank, int ndims,
                                    struct numbers gsizes, const int *distribs, const int *dargs,
                                    const int *psizes, int order, struct datatype *oldtype)
{
    struct arguments arguments = {MPI_COMBINER_DARRAY,
                                  {ONE(SPAN_INTEGERS, size),
                                   ONE(SPAN_INTEGERS, rank),
                                   ONE(SPAN_INTEGERS, ndims),
                                   {SPAN_COUNTS, gsizes, ndims},
                                   {SPAN_INTEGERS, NUMBERS(distribs), ndims},
                                   {SPAN_INTEGERS, NUMBERS(dargs), ndims},
                                   {SPAN_INTEGERS, NUMBERS(psizes), ndims},
                                   ONE(SPAN_INTEGERS, order)},
                                  &oldtype,
                                  1};
    struct dimension *dimensions =
        call_check(call, rank >= 0 && rank < size, MPI_ERR_RANK, "it is not in the grid")
            ? begin_array(call, ndims, order, &arguments)
            : NULL;
    int inner = size; /* processes in the dimensions that follow; the grid is in C's order */

    for (int i = 0; dimensions && i < ndims && !call->result; i++) {
        if (!call_check(call,
                        numbers_at(gsizes, i) > 0 && psizes[i] > 0 && inner % psizes[i] == 0 &&
                            (i + 1 < ndims || inner == psizes[i]),
                        MPI_ERR_ARG,
                        "a size is not positive, or the grid does not have `size` processes"))
            break;
        inner /= psizes[i];
        dimensions[order == MPI_ORDER_C ? ndims - 1 - i : i] =
            distribute(call, numbers_at(gsizes, i), distribs[i], dargs[i], psizes[i],
                       rank / inner % psizes[i]);
    }
    return end_array(call, dimensions, ndims, &arguments);
}
