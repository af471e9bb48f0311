#include "comm/datatype/datatype.h"

#include <stdint.h>
#include <stdlib.h>

/* Sums of products of 64-bit numbers cannot overflow this before we have checked them. */
__extension__ typedef __int128 wide;

/* The lowest or highest of some offsets. */
struct bound {
    bool is_known;
    wide offset;
};

struct measure {
    wide size;
    struct bound lower, upper, marked_lower, marked_upper, true_lower, true_upper;
    bool has_set_bounds; /* in any part */
    bool is_mixed;       /* its parts have several types */
    const struct datatype *first_type;
};

static void lower_to(struct bound *bound, wide offset)
{
    if (!bound->is_known || offset < bound->offset)
        *bound = (struct bound){true, offset};
}

static void raise_to(struct bound *bound, wide offset)
{
    if (!bound->is_known || offset > bound->offset)
        *bound = (struct bound){true, offset};
}

static bool fits(wide number)
{
    return number >= PTRDIFF_MIN && number <= PTRDIFF_MAX;
}

static bool has_set_bounds(const struct datatype *type)
{
    return type->has_set_lower_bound || type->has_set_upper_bound;
}

/* MPI_LB or MPI_UB. */
static bool is_marker(const struct datatype *type)
{
    return !type->parts && has_set_bounds(type);
}

static void measure_part(struct measure *measure, const struct part *part)
{
    const struct datatype *type = part->type;
    wide across_blocks = (wide)(part->block_count - 1) * part->stride;
    wide within_block = (wide)(part->block_length - 1) * type->extent;
    /* Strides and extents may be negative, so the last element need not be the highest. */
    wide lowest = part->displacement + (across_blocks < 0 ? across_blocks : 0) +
                  (within_block < 0 ? within_block : 0);
    wide highest = part->displacement + (across_blocks > 0 ? across_blocks : 0) +
                   (within_block > 0 ? within_block : 0);
    wide part_size = (wide)part->block_count * part->block_length * type->size;

    if (is_marker(type)) {
        if (type->has_set_lower_bound)
            lower_to(&measure->marked_lower, lowest);
        else
            raise_to(&measure->marked_upper, highest);
        return;
    }
    if (!measure->first_type)
        measure->first_type = type;
    measure->is_mixed |= type != measure->first_type;
    measure->has_set_bounds |= has_set_bounds(type);
    if (type->size > 0 || has_set_bounds(type)) {
        lower_to(&measure->lower, lowest + type->lower_bound);
        raise_to(&measure->upper, highest + type->lower_bound + type->extent);
    }
    if (type->size > 0) {
        lower_to(&measure->true_lower, lowest + type->true_lower_bound);
        raise_to(&measure->true_upper, highest + type->true_lower_bound + type->true_extent);
    }
    measure->size += fits(measure->size) ? part_size : 0;
}

/* These are MPICH's rules, which the programs built for it rely on. By the standard, bounds that
 * were set in one part would outrank the data of all others; here only markers do. */
static bool set_bounds(struct datatype *type, const struct measure *measure, bool is_struct)
{
    wide lower = measure->lower.offset;
    wide upper = measure->upper.offset;
    wide true_extent = measure->true_upper.offset - measure->true_lower.offset;
    wide alignment = (wide)type->alignment;

    if (is_struct && upper > lower && (measure->is_mixed || !measure->has_set_bounds))
        upper = lower + (upper - lower + alignment - 1) / alignment * alignment;
    if (measure->marked_lower.is_known)
        lower = measure->marked_lower.offset;
    if (measure->marked_upper.is_known)
        upper = measure->marked_upper.offset;

    wide extent = upper - lower;
    type->has_set_lower_bound = measure->has_set_bounds || measure->marked_lower.is_known;
    type->has_set_upper_bound = measure->has_set_bounds || measure->marked_upper.is_known;
    type->lower_bound = (ptrdiff_t)lower;
    type->extent = (ptrdiff_t)extent;
    type->true_lower_bound = (ptrdiff_t)measure->true_lower.offset;
    type->true_extent = (ptrdiff_t)true_extent;
    return fits(measure->size) && fits(lower) && fits(extent) && fits(true_extent) &&
           fits(measure->true_lower.offset);
}

/* Whether the part is one run of bytes that begins where the type's data so far ends. */
static bool continues_run(const struct datatype *type, const struct part *part)
{
    const struct part *first = type->part_count > 0 ? &type->parts[0] : part;
    size_t block_size = part->block_length * part->type->size;

    return datatype_is_contiguous(part->type, part->block_length) &&
           (part->block_count == 1 || part->stride == (ptrdiff_t)block_size) &&
           (wide)part->displacement + part->type->true_lower_bound ==
               (wide)first->displacement + first->type->true_lower_bound + type->size;
}

static void add_part(struct datatype *type, const struct part *part)
{
    size_t element_count = part->block_count * part->block_length;
    struct part *added = &type->parts[type->part_count];

    type->is_dense &= continues_run(type, part);
    type->number = type->part_count == 0 || type->number == part->type->number ? part->type->number
                                                                               : NUMBER_NONE;
    *added = *part;
    added->packed_start = type->size;
    datatype_hold(part->type);
    type->part_count++;
    type->size += element_count * part->type->size;
    type->basic_count += element_count * part->type->basic_count;
    if (part->type->alignment > type->alignment)
        type->alignment = part->type->alignment;
}

struct datatype *datatype_create_basic(size_t size, size_t alignment)
{
    struct datatype *type = malloc(sizeof *type);

    if (type)
        *type = (struct datatype){
            .size = size,
            .extent = (ptrdiff_t)size,
            .true_extent = (ptrdiff_t)size,
            .is_dense = true,
            .alignment = alignment,
            .basic_count = size > 0,
            .references = 1,
        };
    return type;
}

struct datatype *datatype_create(const struct part *parts, size_t part_count, bool is_struct)
{
    struct datatype *type = datatype_create_basic(0, 1);
    struct measure measure = {0};

    if (!type || !(type->parts = calloc(part_count + 1, sizeof *parts))) {
        free(type);
        return NULL;
    }
    for (size_t i = 0; i < part_count; i++) {
        if (parts[i].block_count == 0 || parts[i].block_length == 0)
            continue;
        measure_part(&measure, &parts[i]);
        if (parts[i].type->size > 0)
            add_part(type, &parts[i]);
    }
    if (set_bounds(type, &measure, is_struct))
        return type;
    datatype_destroy(type);
    return NULL;
}

struct datatype *datatype_create_resized(struct datatype *type, ptrdiff_t lower_bound,
                                         ptrdiff_t extent)
{
    struct datatype *resized = datatype_create(
        &(struct part){.type = type, .block_count = 1, .block_length = 1}, 1, false);

    if (resized) {
        resized->lower_bound = lower_bound;
        resized->extent = extent;
        resized->has_set_lower_bound = resized->has_set_upper_bound = true;
    }
    return resized;
}

/* Selects from a row of `inner`, and has the whole row's extent. */
static struct datatype *create_row(struct datatype *inner, const struct dimension *dimension)
{
    size_t left = dimension->start < dimension->size ? dimension->size - dimension->start : 0;
    size_t whole_blocks = left < dimension->block_length
                              ? 0
                              : (left - dimension->block_length) / dimension->period + 1;
    size_t tail_start = dimension->start + whole_blocks * dimension->period;
    wide extent = inner->extent;

    if (!fits(extent * dimension->size))
        return NULL;

    bool has_tail = tail_start < dimension->size;
    struct part parts[] = {
        {.type = inner,
         .displacement = left ? (ptrdiff_t)(extent * dimension->start) : 0,
         .block_count = whole_blocks,
         .stride = whole_blocks > 1 ? (ptrdiff_t)(extent * dimension->period) : 0,
         .block_length = dimension->block_length},
        {.type = inner,
         .displacement = has_tail ? (ptrdiff_t)(extent * tail_start) : 0,
         .block_count = has_tail,
         .block_length = has_tail ? dimension->size - tail_start : 0},
    };
    struct datatype *row = datatype_create(parts, 2, false);
    if (row) {
        row->lower_bound = 0;
        row->extent = (ptrdiff_t)(extent * dimension->size);
        row->has_set_lower_bound = row->has_set_upper_bound = true;
    }
    return row;
}

struct datatype *datatype_create_array(struct datatype *element, const struct dimension *dimensions,
                                       size_t dimension_count)
{
    struct datatype *type = datatype_hold(element);

    for (size_t i = 0; type && i < dimension_count; i++) {
        struct datatype *outer = create_row(type, &dimensions[i]);

        datatype_release(type); /* NOLINT(clang-analyzer-unix.Malloc): it counts no references */
        type = outer;
    }
    return type;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the user has nested types */
bool datatype_is_ascending(const struct datatype *type, bool may_overlap)
{
    wide reached = PTRDIFF_MIN;

    for (size_t i = 0; !type->is_dense && i < type->part_count; i++) {
        const struct part *part = &type->parts[i];
        const struct datatype *inner = part->type;
        wide start = (wide)part->displacement + inner->true_lower_bound;
        wide element_span = may_overlap ? 0 : inner->true_extent;
        wide block_span =
            may_overlap ? 0 : (wide)(part->block_length - 1) * inner->extent + element_span;

        if (start < reached || (part->block_length > 1 && inner->extent < element_span) ||
            (part->block_count > 1 && part->stride < block_span) ||
            ((i == 0 || inner != part[-1].type) && !datatype_is_ascending(inner, may_overlap)))
            return false;
        reached = start + (wide)(part->block_count - 1) * part->stride + block_span;
    }
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the user has nested types */
void datatype_destroy(struct datatype *type)
{
    for (size_t i = 0; i < type->part_count; i++)
        if (--type->parts[i].type->references == 0)
            datatype_destroy(type->parts[i].type);
    for (int i = 0; i < type->recipe.type_count; i++)
        if (--type->recipe.types[i]->references == 0)
            datatype_destroy(type->recipe.types[i]);
    free(type->recipe.integers);
    free(type->recipe.addresses);
    free(type->recipe.large);
    free(type->recipe.types);
    free(type->parts);
    free(type->name);
    free(type);
}
