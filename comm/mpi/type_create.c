#include "comm/mpi/type_create.h"

#include "comm/mpi/type_use.h"

#include <limits.h>
#include <stdlib.h>

/* Some integers of a recipe. A list of these ends in {0}. */
struct span {
    const int *values;
    int count;
    bool is_used;
};
#define SPAN(values, count)                                                                        \
    {                                                                                              \
        values, count, true                                                                        \
    }
#define ONE(value) SPAN(&(value), 1)

struct arguments {
    int combiner;
    struct span integers[9];
    const MPI_Aint *addresses;
    int address_count;
    struct datatype *const *types;
    int type_count;
};

static bool write_recipe(struct recipe *recipe, const struct arguments *arguments)
{
    size_t integer_count = 0;

    for (const struct span *span = arguments->integers; span->is_used; span++)
        integer_count += (size_t)span->count;
    recipe->combiner = arguments->combiner;
    recipe->integers = calloc(integer_count + 1, sizeof *recipe->integers);
    recipe->addresses = calloc((size_t)arguments->address_count + 1, sizeof *recipe->addresses);
    recipe->types = calloc((size_t)arguments->type_count + 1, sizeof(struct datatype *));
    if (!recipe->integers || !recipe->addresses || !recipe->types || integer_count > INT_MAX)
        return false;

    for (const struct span *span = arguments->integers; span->is_used; span++)
        for (int i = 0; i < span->count; i++)
            recipe->integers[recipe->integer_count++] = span->values[i];
    for (int i = 0; i < arguments->address_count; i++)
        recipe->addresses[recipe->address_count++] = arguments->addresses[i];
    for (int i = 0; i < arguments->type_count; i++)
        recipe->types[recipe->type_count++] = datatype_hold(arguments->types[i]);
    return true;
}

/* `type` is NULL if it could not be made. */
static struct datatype *add_recipe(struct call *call, struct datatype *type,
                                   const struct arguments *arguments)
{
    if (call_check(call, type && write_recipe(&type->recipe, arguments), MPI_ERR_ARG,
                   "the type is too large"))
        return type;
    datatype_release(type);
    return NULL;
}

static bool to_bytes(struct call *call, int elements, const struct datatype *type, MPI_Aint *bytes)
{
    return call_check(call, !__builtin_mul_overflow(elements, type->extent, bytes), MPI_ERR_ARG,
                      "the type is too large");
}

bool call_check_block_length(struct call *call, int block_length)
{
    return call_check(call, block_length >= 0, MPI_ERR_ARG, "a block's length is negative");
}

/* The stride is `*arguments->addresses` if there is one, and else in elements. */
static struct datatype *create_vector(struct call *call, int count, int block_length, int stride,
                                      const struct arguments *arguments)
{
    struct part part = {.type = *arguments->types,
                        .block_count = (size_t)count,
                        .block_length = (size_t)block_length};

    if (!to_bytes(call, stride, part.type, &part.stride))
        return NULL;
    if (arguments->addresses)
        part.stride = *arguments->addresses;
    return add_recipe(call, datatype_create(&part, 1, false), arguments);
}

struct datatype *type_create_contiguous(struct call *call, int count, struct datatype *old)
{
    struct arguments arguments = {MPI_COMBINER_CONTIGUOUS, {ONE(count)}, NULL, 0, &old, 1};

    return create_vector(call, count, 1, 1, &arguments);
}

struct datatype *type_create_vector(struct call *call, int count, int block_length, int stride,
                                    struct datatype *old)
{
    struct arguments arguments = {
        MPI_COMBINER_VECTOR, {ONE(count), ONE(block_length), ONE(stride)}, NULL, 0, &old, 1};

    return create_vector(call, count, block_length, stride, &arguments);
}

struct datatype *type_create_hvector(struct call *call, int count, int block_length,
                                     MPI_Aint stride, struct datatype *old)
{
    struct arguments arguments = {
        MPI_COMBINER_HVECTOR, {ONE(count), ONE(block_length)}, &stride, 1, &old, 1};

    return create_vector(call, count, block_length, 0, &arguments);
}

void type_duplicate(struct call *call, struct datatype *old, MPI_Datatype *handle)
{
    struct arguments arguments = {MPI_COMBINER_DUP, {{0}}, NULL, 0, &old, 1};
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

static bool read_block(struct call *call, const struct block_list *list, int block,
                       struct part *part)
{
    part->type = list->type;
    if (!call_check(call,
                    list->lengths && (list->type || list->types) &&
                        (list->displacements || list->addresses),
                    MPI_ERR_ARG, "a pointer is null") ||
        (!list->type && !call_find_type(call, list->types[block], &part->type)))
        return false;

    int length = list->lengths[has_one_length(list) ? 0 : block];
    part->block_count = 1;
    part->block_length = (size_t)length;
    part->displacement = list->addresses ? list->addresses[block] : 0;
    return call_check_block_length(call, length) &&
           (!list->displacements ||
            to_bytes(call, list->displacements[block], part->type, &part->displacement));
}

struct datatype *type_create_blocks(struct call *call, const struct block_list *list)
{
    int count = list->count;
    struct part *parts = calloc((size_t)count + 1, sizeof *parts);
    struct datatype **types = calloc((size_t)count + 1, sizeof(struct datatype *));
    struct arguments arguments = {list->combiner,
                                  {ONE(count),
                                   SPAN(list->lengths, has_one_length(list) ? 1 : count),
                                   SPAN(list->displacements, list->displacements ? count : 0)},
                                  list->addresses,
                                  list->addresses ? count : 0,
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
    const MPI_Aint bounds[] = {lower_bound, extent};
    struct arguments arguments = {MPI_COMBINER_RESIZED, {{0}}, bounds, 2, &old, 1};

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
    for (const struct span *span = arguments->integers; span->is_used; span++)
        if (!call_check_pointer(call, span->values))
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

struct datatype *type_create_subarray(struct call *call, int ndims, const int *sizes,
                                      const int *subsizes, const int *starts, int order,
                                      struct datatype *oldtype)
{
    struct arguments arguments = {
        MPI_COMBINER_SUBARRAY,
        {ONE(ndims), SPAN(sizes, ndims), SPAN(subsizes, ndims), SPAN(starts, ndims), ONE(order)},
        NULL,
        0,
        &oldtype,
        1};
    struct dimension *dimensions = begin_array(call, ndims, order, &arguments);

    for (int i = 0; dimensions && i < ndims && !call->result; i++)
        if (call_check(call,
                       sizes[i] > 0 && subsizes[i] >= 0 && starts[i] >= 0 &&
                           starts[i] <= sizes[i] - subsizes[i],
                       MPI_ERR_ARG, "the subarray is not within the array"))
            dimensions[order == MPI_ORDER_C ? ndims - 1 - i : i] = (struct dimension){
                (size_t)sizes[i], (size_t)starts[i], (size_t)subsizes[i], (size_t)sizes[i] + 1};
    return end_array(call, dimensions, ndims, &arguments);
}

/* The share of one dimension that falls to the process at `place` among `process_count`. */
static struct dimension distribute(struct call *call, int size, int distribution, int argument,
                                   int process_count, int place)
{
    long long even_share = ((long long)size + process_count - 1) / process_count;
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
                                    const int *gsizes, const int *distribs, const int *dargs,
                                    const int *psizes, int order, struct datatype *oldtype)
{
    struct arguments arguments = {MPI_COMBINER_DARRAY,
                                  {ONE(size), ONE(rank), ONE(ndims), SPAN(gsizes, ndims),
                                   SPAN(distribs, ndims), SPAN(dargs, ndims), SPAN(psizes, ndims),
                                   ONE(order)},
                                  NULL,
                                  0,
                                  &oldtype,
                                  1};
    struct dimension *dimensions =
        call_check(call, rank >= 0 && rank < size, MPI_ERR_RANK, "it is not in the grid")
            ? begin_array(call, ndims, order, &arguments)
            : NULL;
    int inner = size; /* processes in the dimensions that follow; the grid is in C's order */

    for (int i = 0; dimensions && i < ndims && !call->result; i++) {
        if (!call_check(call,
                        gsizes[i] > 0 && psizes[i] > 0 && inner % psizes[i] == 0 &&
                            (i + 1 < ndims || inner == psizes[i]),
                        MPI_ERR_ARG,
                        "a size is not positive, or the grid does not have `size` processes"))
            break;
        inner /= psizes[i];
        dimensions[order == MPI_ORDER_C ? ndims - 1 - i : i] =
            distribute(call, gsizes[i], distribs[i], dargs[i], psizes[i], rank / inner % psizes[i]);
    }
    return end_array(call, dimensions, ndims, &arguments);
}
