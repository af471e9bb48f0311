#include "comm/mpi/representation.h"

#include "comm/datatype/external.h"
#include "comm/io/file.h"
#include "common/text.h"

#include <errno.h>
#include <stdlib.h>

static const struct representation predefined[] = {
    {.name = "native", .is_native = true},
    {.name = "internal", .is_native = true},
    {.name = "external32"},
};

const struct representation *representation_find(const struct rank *rank, const char *name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(predefined); i++)
        if (strcasecmp(name, predefined[i].name) == 0)
            return &predefined[i];
    for (uint32_t index = 0; index < rank->representations.size; index++) {
        const struct representation *each = table_get(&rank->representations, index);

        if (each && strcmp(name, each->name) == 0)
            return each;
    }
    return NULL;
}

void representation_register(struct call *call, const char *name, struct representation functions)
{
    call->communicator = call->rank->no_file;
    if (!call_check(call, *name && strlen(name) < sizeof functions.name, MPI_ERR_ARG,
                    "the name is empty or too long") ||
        !call_check(call, functions.measure, MPI_ERR_ARG, "it has no function for extents") ||
        !call_check(call, !representation_find(call->rank, name), MPI_ERR_DUP_DATAREP,
                    text_quote(name).text))
        return;

    struct representation *added = process_allocate(call->rank->process, sizeof *added);
    *added = functions;
    added->is_large = call->is_large;
    memcpy(added->name, name, strlen(name) + 1);
    call_add_handle(call, &call->rank->representations, 0, added);
}

static struct datatype *convert_predefined(const struct representation *representation,
                                           const struct datatype *type)
{
    MPI_Aint size = (MPI_Aint)external_size(type);

    if (representation->measure &&
        program_call(representation->measure, SIGNATURE_MEASURE_TYPE,
                     (struct program_arguments){.integers = {type->handle},
                                                .pointers = {&size, representation->state}}) !=
            MPI_SUCCESS)
        return NULL;
    return size > 0 ? datatype_create_basic((size_t)size, 1) : NULL;
}

/* Its displacements count in elements, and so they change with those. */
static bool is_portable(const struct datatype *type)
{
    switch (type->recipe.combiner) {
    case MPI_COMBINER_HVECTOR:
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_HINDEXED_BLOCK:
    case MPI_COMBINER_STRUCT:
    case MPI_COMBINER_RESIZED:
        return false;
    default:
        return true;
    }
}

static ptrdiff_t scale(ptrdiff_t bytes, const struct datatype *from, const struct datatype *to)
{
    return from->extent ? bytes / from->extent * to->extent : bytes;
}

/* The members of a predefined pair follow each other without a gap. */
static struct part convert_part(const struct datatype *type, const struct part *part,
                                struct datatype *inner, const struct part *before)
{
    struct part converted = *part;

    converted.type = inner;
    if (type->is_permanent) {
        converted.displacement = before ? before->type->extent : 0;
    } else if (is_portable(type)) {
        converted.displacement = scale(part->displacement, part->type, inner);
        converted.stride = scale(part->stride, part->type, inner);
    }
    return converted;
}

/* As MPI_LB and MPI_UB are. */
static bool has_markers(const struct datatype *type)
{
    for (int i = 0; i < type->recipe.type_count; i++)
        if (type->recipe.types[i]->size == 0)
            return true;
    return false;
}

/* Most bounds follow from the parts. Those of an array are whole elements, and others were set. */
static struct datatype *assemble(const struct datatype *type, const struct part *parts)
{
    struct datatype *converted = datatype_create(parts, type->part_count, false);
    int combiner = type->recipe.combiner;

    if (!converted || type->is_permanent ||
        !(type->has_set_lower_bound || type->has_set_upper_bound))
        return converted;
    if (combiner == MPI_COMBINER_RESIZED ||
        (combiner == MPI_COMBINER_STRUCT && has_markers(type))) {
        converted->lower_bound = type->lower_bound;
        converted->extent = type->extent;
    } else if (combiner == MPI_COMBINER_SUBARRAY || combiner == MPI_COMBINER_DARRAY || !combiner) {
        converted->lower_bound = 0;
        converted->extent = scale(type->extent, type->parts->type, parts->type);
    }
    return converted;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the user has nested types */
static struct datatype *convert_type(const struct representation *representation,
                                     struct datatype *type)
{
    if (type->size == 0)
        return datatype_hold(type);
    if (type->part_count == 0)
        return convert_predefined(representation, type);

    struct part *parts = calloc(type->part_count, sizeof *parts);
    size_t count = 0;
    for (; parts && count < type->part_count; count++) {
        const struct part *part = &type->parts[count];
        struct datatype *inner = count > 0 && part->type == part[-1].type
                                     ? datatype_hold(parts[count - 1].type)
                                     : convert_type(representation, part->type);

        if (!inner)
            break;
        parts[count] = convert_part(type, part, inner, count > 0 ? &parts[count - 1] : NULL);
    }

    struct datatype *converted = count == type->part_count ? assemble(type, parts) : NULL;
    while (count > 0)
        datatype_release(parts[--count].type);
    free(parts);
    return converted;
}

struct datatype *representation_find_type(struct call *call,
                                          const struct representation *representation,
                                          struct datatype *type)
{
    struct datatype *converted =
        representation->is_native ? datatype_hold(type) : convert_type(representation, type);

    call_check(call, converted != NULL, MPI_ERR_CONVERSION, "a datatype has no extent in the file");
    return converted;
}

bool conversion_start(struct call *call, struct conversion *conversion,
                      const struct representation *representation, const struct data *data)
{
    struct datatype *type = representation_find_type(call, representation, data->type);

    if (!type)
        return false;

    size_t size = data->size ? data->size / data->type->size * type->size : 0;
    *conversion = (struct conversion){representation, *data, type, data_bytes(NULL, size)};
    type_borrow_handle(data->type);
    return true;
}

void conversion_end(struct rank *rank, struct conversion *conversion)
{
    type_return_handle(rank, conversion->data.type);
    datatype_release(conversion->type_in_file);
    free(conversion->converted.buffer);
}

static size_t count_items(const struct conversion *conversion, size_t size)
{
    size_t count;

    datatype_count_basics(conversion->type_in_file, size, &count);
    return count;
}

size_t conversion_measure(const struct conversion *conversion, size_t size)
{
    return datatype_measure_basics(conversion->data.type, count_items(conversion, size));
}

static int convert_by_program(const struct conversion *conversion, program_function *function,
                              size_t size)
{
    const struct representation *representation = conversion->representation;
    size_t total = count_items(conversion, size);

    for (size_t position = 0; position < total; position += INT_MAX) {
        struct program_arguments arguments = {
            .integers = {conversion->data.type->handle},
            .counts = {total - position < INT_MAX ? (long)(total - position) : INT_MAX,
                       (long)position},
            .pointers = {conversion->data.buffer,
                         conversion->converted.contiguous +
                             datatype_measure_basics(conversion->type_in_file, position),
                         representation->state}};

        if (program_call(function,
                         representation->is_large ? SIGNATURE_CONVERT_LARGE_DATA
                                                  : SIGNATURE_CONVERT_DATA,
                         arguments) != MPI_SUCCESS)
            return FAILURE_CONVERSION;
    }
    return 0;
}

static int convert_external(const struct conversion *conversion, bool encodes, size_t size)
{
    const struct data *data = &conversion->data;
    size_t count = data->size / data->type->size;
    char *packed = malloc(data->size);

    if (!packed)
        return ENOMEM;
    if (encodes) {
        data_read(data, 0, data->size, packed);
        external_encode(data->type, count, packed, conversion->converted.buffer);
    } else {
        external_decode(data->type, count, conversion->converted.buffer, packed);
        data_write(data, 0, conversion_measure(conversion, size), packed);
    }
    free(packed);
    return 0;
}

static int convert(const struct conversion *conversion, bool encodes, size_t size)
{
    const struct representation *representation = conversion->representation;
    program_function *function = encodes ? representation->write : representation->read;

    if (size == 0)
        return 0;
    if (!representation->measure)
        return convert_external(conversion, encodes, size);
    if (function)
        return convert_by_program(conversion, function, size);
    if (conversion->converted.size != conversion->data.size)
        return FAILURE_CONVERSION;
    if (encodes)
        data_read(&conversion->data, 0, size, conversion->converted.buffer);
    else
        data_write(&conversion->data, 0, size, conversion->converted.buffer);
    return 0;
}

int conversion_prepare(struct conversion *conversion, bool writes)
{
    size_t size = conversion->converted.size;

    conversion->converted = data_bytes(calloc(size + 1, 1), size);
    if (!conversion->converted.buffer)
        return ENOMEM;
    return writes ? convert(conversion, true, size) : 0;
}

int conversion_decode(struct conversion *conversion, size_t size)
{
    return convert(conversion, false, size);
}
