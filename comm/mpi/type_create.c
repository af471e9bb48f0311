/* The constructors of datatypes. Each checks its arguments, turns them into parts or dimensions,
 * and keeps them as the type's recipe. */
#include "comm/mpi/objects.h"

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
    const MPI_Datatype *types;
    int type_count;
};

static bool write_recipe(struct rank *rank, struct recipe *recipe,
                         const struct arguments *arguments)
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
        recipe->types[recipe->type_count++] = datatype_hold(handle_type(rank, arguments->types[i]));
    return true;
}

/* `type` is NULL if it could not be made. */
static int publish(struct call *call, struct datatype *type, const struct arguments *arguments,
                   MPI_Datatype *handle)
{
    if (!call_check_pointer(call, handle) ||
        !call_check(call, type && write_recipe(call->rank, &type->recipe, arguments), MPI_ERR_ARG,
                    "the type is too large"))
        datatype_release(type);
    else
        *handle = type_give_handle(call, type);
    return call->result;
}

static bool to_bytes(struct call *call, int elements, const struct datatype *type, MPI_Aint *bytes)
{
    return call_check(call, !__builtin_mul_overflow(elements, type->extent, bytes), MPI_ERR_ARG,
                      "the type is too large");
}

static bool check_length(struct call *call, int block_length)
{
    return call_check(call, block_length >= 0, MPI_ERR_ARG, "a block's length is negative");
}

/* The stride is `*arguments->addresses` if there is one, and else in elements. */
static int create_vector(struct call call, int count, int block_length, int stride,
                         const struct arguments *arguments, MPI_Datatype *handle)
{
    struct part part = {.block_count = (size_t)count, .block_length = (size_t)block_length};

    if (!call_check_count(&call, count) || !check_length(&call, block_length) ||
        !call_find_type(&call, *arguments->types, &part.type) ||
        !to_bytes(&call, stride, part.type, &part.stride))
        return call.result;
    if (arguments->addresses)
        part.stride = *arguments->addresses;
    return publish(&call, datatype_create(&part, 1, false), arguments, handle);
}

int PMPI_Type_contiguous(int count, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct arguments arguments = {MPI_COMBINER_CONTIGUOUS, {ONE(count)}, NULL, 0, &oldtype, 1};

    return create_vector(CALL_BEGIN(), count, 1, 1, &arguments, newtype);
}
PUBLIC_NAME(MPI_Type_contiguous);

int PMPI_Type_vector(int count, int blocklength, int stride, MPI_Datatype oldtype,
                     MPI_Datatype *newtype)
{
    struct arguments arguments = {
        MPI_COMBINER_VECTOR, {ONE(count), ONE(blocklength), ONE(stride)}, NULL, 0, &oldtype, 1};

    return create_vector(CALL_BEGIN(), count, blocklength, stride, &arguments, newtype);
}
PUBLIC_NAME(MPI_Type_vector);

int PMPI_Type_create_hvector(int count, int blocklength, MPI_Aint stride, MPI_Datatype oldtype,
                             MPI_Datatype *newtype)
{
    struct arguments arguments = {
        MPI_COMBINER_HVECTOR, {ONE(count), ONE(blocklength)}, &stride, 1, &oldtype, 1};

    return create_vector(CALL_BEGIN(), count, blocklength, 0, &arguments, newtype);
}
PUBLIC_NAME(MPI_Type_create_hvector);

int PMPI_Type_dup(MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct call call = CALL_BEGIN();
    struct arguments arguments = {MPI_COMBINER_DUP, {{0}}, NULL, 0, &oldtype, 1};
    int result = create_vector(call, 1, 1, 0, &arguments, newtype);

    if (result != MPI_SUCCESS)
        return result;

    const struct datatype *old = handle_type(call.rank, oldtype);
    struct datatype *copy = handle_type(call.rank, *newtype);
    copy->is_committed = old->is_committed;
    if (!attributes_copy(&call, old->attributes, oldtype, &copy->attributes))
        PMPI_Type_free(newtype);
    return call.result;
}
PUBLIC_NAME(MPI_Type_dup);

/* The recipe's second span holds each block's length, or one for all. Its third holds displacements
 * in elements; without one, the addresses are the displacements. */
static bool read_block(struct call *call, const struct arguments *arguments, int block,
                       struct part *part)
{
    const struct span *lengths = &arguments->integers[1];
    const struct span *displacements = &arguments->integers[2];
    bool is_struct = arguments->combiner == MPI_COMBINER_STRUCT;

    if (!call_check_pointer(call, lengths->values) || !call_check_pointer(call, arguments->types) ||
        !call_check(call, displacements->values || arguments->addresses, MPI_ERR_ARG,
                    "a pointer is null") ||
        !call_find_type(call, arguments->types[is_struct ? block : 0], &part->type))
        return false;

    int length = lengths->values[lengths->count > 1 ? block : 0];
    part->block_count = 1;
    part->block_length = (size_t)length;
    part->displacement = arguments->addresses ? arguments->addresses[block] : 0;
    return check_length(call, length) &&
           (!displacements->values ||
            to_bytes(call, displacements->values[block], part->type, &part->displacement));
}

static int create_blocks(struct call call, int count, const struct arguments *arguments,
                         MPI_Datatype *handle)
{
    bool is_struct = arguments->combiner == MPI_COMBINER_STRUCT;
    struct datatype *old;

    if (!call_check_count(&call, count) ||
        (!is_struct && !call_find_type(&call, *arguments->types, &old)))
        return call.result;

    struct part *parts = calloc((size_t)count + 1, sizeof *parts);
    bool is_valid = call_check(&call, parts != NULL, MPI_ERR_NO_MEM, "the type is too large");
    for (int block = 0; is_valid && block < count; block++)
        is_valid = read_block(&call, arguments, block, &parts[block]);
    if (is_valid)
        publish(&call, datatype_create(parts, (size_t)count, is_struct), arguments, handle);
    free(parts);
    return call.result;
}

int PMPI_Type_indexed(int count, const int blocklengths[], const int displacements[],
                      MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct arguments arguments = {
        MPI_COMBINER_INDEXED,
        {ONE(count), SPAN(blocklengths, count), SPAN(displacements, count)},
        NULL,
        0,
        &oldtype,
        1};

    return create_blocks(CALL_BEGIN(), count, &arguments, newtype);
}
PUBLIC_NAME(MPI_Type_indexed);

int PMPI_Type_create_hindexed(int count, const int blocklengths[], const MPI_Aint displacements[],
                              MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct arguments arguments = {MPI_COMBINER_HINDEXED,
                                  {ONE(count), SPAN(blocklengths, count)},
                                  displacements,
                                  count,
                                  &oldtype,
                                  1};

    return create_blocks(CALL_BEGIN(), count, &arguments, newtype);
}
PUBLIC_NAME(MPI_Type_create_hindexed);

int PMPI_Type_create_indexed_block(int count, int blocklength, const int displacements[],
                                   MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct arguments arguments = {MPI_COMBINER_INDEXED_BLOCK,
                                  {ONE(count), ONE(blocklength), SPAN(displacements, count)},
                                  NULL,
                                  0,
                                  &oldtype,
                                  1};

    return create_blocks(CALL_BEGIN(), count, &arguments, newtype);
}
PUBLIC_NAME(MPI_Type_create_indexed_block);

int PMPI_Type_create_hindexed_block(int count, int blocklength, const MPI_Aint displacements[],
                                    MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct arguments arguments = {MPI_COMBINER_HINDEXED_BLOCK,
                                  {ONE(count), ONE(blocklength)},
                                  displacements,
                                  count,
                                  &oldtype,
                                  1};

    return create_blocks(CALL_BEGIN(), count, &arguments, newtype);
}
PUBLIC_NAME(MPI_Type_create_hindexed_block);

int PMPI_Type_create_struct(int count, const int blocklengths[], const MPI_Aint displacements[],
                            const MPI_Datatype types[], MPI_Datatype *newtype)
{
    struct arguments arguments = {MPI_COMBINER_STRUCT,
                                  {ONE(count), SPAN(blocklengths, count)},
                                  displacements,
                                  count,
                                  types,
                                  count};

    return create_blocks(CALL_BEGIN(), count, &arguments, newtype);
}
PUBLIC_NAME(MPI_Type_create_struct);

int PMPI_Type_create_resized(MPI_Datatype oldtype, MPI_Aint lb, MPI_Aint extent,
                             MPI_Datatype *newtype)
{
    struct call call = CALL_BEGIN();
    const MPI_Aint bounds[] = {lb, extent};
    struct arguments arguments = {MPI_COMBINER_RESIZED, {{0}}, bounds, 2, &oldtype, 1};
    struct datatype *old;

    if (!call_find_type(&call, oldtype, &old))
        return call.result;
    return publish(&call, datatype_create_resized(old, lb, extent), &arguments, newtype);
}
PUBLIC_NAME(MPI_Type_create_resized);

/* Room for an array's dimensions, after the checks that both kinds share; or NULL. */
static struct dimension *begin_array(struct call *call, int dimension_count, int order,
                                     const struct arguments *arguments)
{
    struct datatype *element;

    if (!call_check(call, dimension_count > 0, MPI_ERR_DIMS, "there must be at least one") ||
        !call_check(call, order == MPI_ORDER_C || order == MPI_ORDER_FORTRAN, MPI_ERR_ARG,
                    "the order is none") ||
        !call_find_type(call, *arguments->types, &element))
        return NULL;
    for (const struct span *span = arguments->integers; span->is_used; span++)
        if (!call_check_pointer(call, span->values))
            return NULL;

    struct dimension *dimensions = calloc((size_t)dimension_count, sizeof *dimensions);
    call_check(call, dimensions != NULL, MPI_ERR_NO_MEM, "there are too many dimensions");
    return dimensions;
}

static int end_array(struct call *call, struct dimension *dimensions, int dimension_count,
                     const struct arguments *arguments, MPI_Datatype *handle)
{
    if (call->result == MPI_SUCCESS)
        publish(call,
                datatype_create_array(handle_type(call->rank, *arguments->types), dimensions,
                                      (size_t)dimension_count),
                arguments, handle);
    free(dimensions);
    return call->result;
}

int PMPI_Type_create_subarray(int ndims, const int sizes[], const int subsizes[],
                              const int starts[], int order, MPI_Datatype oldtype,
                              MPI_Datatype *newtype)
{
    struct call call = CALL_BEGIN();
    struct arguments arguments = {
        MPI_COMBINER_SUBARRAY,
        {ONE(ndims), SPAN(sizes, ndims), SPAN(subsizes, ndims), SPAN(starts, ndims), ONE(order)},
        NULL,
        0,
        &oldtype,
        1};
    struct dimension *dimensions = begin_array(&call, ndims, order, &arguments);

    for (int i = 0; dimensions && i < ndims && !call.result; i++)
        if (call_check(&call,
                       sizes[i] > 0 && subsizes[i] >= 0 && starts[i] >= 0 &&
                           starts[i] <= sizes[i] - subsizes[i],
                       MPI_ERR_ARG, "the subarray is not within the array"))
            dimensions[order == MPI_ORDER_C ? ndims - 1 - i : i] = (struct dimension){
                (size_t)sizes[i], (size_t)starts[i], (size_t)subsizes[i], (size_t)sizes[i] + 1};
    return end_array(&call, dimensions, ndims, &arguments, newtype);
}
PUBLIC_NAME(MPI_Type_create_subarray);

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

int PMPI_Type_create_darray(int size, int rank, int ndims, const int gsizes[], const int distribs[],
                            const int dargs[], const int psizes[], int order, MPI_Datatype oldtype,
                            MPI_Datatype *newtype)
{
    struct call call = CALL_BEGIN();
    struct arguments arguments = {MPI_COMBINER_DARRAY,
                                  {ONE(size), ONE(rank), ONE(ndims), SPAN(gsizes, ndims),
                                   SPAN(distribs, ndims), SPAN(dargs, ndims), SPAN(psizes, ndims),
                                   ONE(order)},
                                  NULL,
                                  0,
                                  &oldtype,
                                  1};
    struct dimension *dimensions =
        call_check(&call, rank >= 0 && rank < size, MPI_ERR_RANK, "it is not in the grid")
            ? begin_array(&call, ndims, order, &arguments)
            : NULL;
    int inner = size; /* processes in the dimensions that follow; the grid is in C's order */

    for (int i = 0; dimensions && i < ndims && !call.result; i++) {
        if (!call_check(&call,
                        gsizes[i] > 0 && psizes[i] > 0 && inner % psizes[i] == 0 &&
                            (i + 1 < ndims || inner == psizes[i]),
                        MPI_ERR_ARG,
                        "a size is not positive, or the grid does not have `size` processes"))
            break;
        inner /= psizes[i];
        dimensions[order == MPI_ORDER_C ? ndims - 1 - i : i] = distribute(
            &call, gsizes[i], distribs[i], dargs[i], psizes[i], rank / inner % psizes[i]);
    }
    return end_array(&call, dimensions, ndims, &arguments, newtype);
}
PUBLIC_NAME(MPI_Type_create_darray);
