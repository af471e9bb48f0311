/* Datatypes. A predefined one is named by its handle. */
#include "comm/vrun/store/parts.h"

#include "comm/mpi/handle.h"
#include "comm/vrun/host.h"

/* NOLINTBEGIN(misc-no-recursion): as deep as the program has nested its types */
static void archive_parts(struct archive *archive, struct datatype *type)
{
    ARCHIVE_FIELD(archive, type->part_count);
    if (archive->is_loading)
        type->parts = host_allocate(type->part_count, sizeof *type->parts);
    for (size_t i = 0; i < type->part_count; i++) {
        struct part *part = &type->parts[i];

        archive_type(archive, &part->type);
        ARCHIVE_FIELD(archive, part->displacement);
        ARCHIVE_FIELD(archive, part->block_count);
        ARCHIVE_FIELD(archive, part->stride);
        ARCHIVE_FIELD(archive, part->block_length);
        ARCHIVE_FIELD(archive, part->packed_start);
    }
}

static void archive_recipe(struct archive *archive, struct recipe *recipe)
{
    ARCHIVE_FIELD(archive, recipe->combiner);
    ARCHIVE_FIELD(archive, recipe->integer_count);
    ARCHIVE_FIELD(archive, recipe->address_count);
    ARCHIVE_FIELD(archive, recipe->type_count);
    recipe->integers =
        archive_array(archive, recipe->integers, (size_t)recipe->integer_count, sizeof(int));
    recipe->addresses =
        archive_array(archive, recipe->addresses, (size_t)recipe->address_count, sizeof(ptrdiff_t));
    if (archive_is_since(archive, 2) && ARCHIVE_FIELD(archive, recipe->large_count))
        recipe->large =
            archive_array(archive, recipe->large, (size_t)recipe->large_count, sizeof(ptrdiff_t));
    if (archive->is_loading)
        recipe->types = host_allocate((size_t)recipe->type_count, sizeof(struct datatype *));
    for (int i = 0; i < recipe->type_count; i++)
        archive_type(archive, &recipe->types[i]);
}

static void archive_derived(struct archive *archive, struct datatype *type)
{
    ARCHIVE_FIELD(archive, type->size);
    ARCHIVE_FIELD(archive, type->lower_bound);
    ARCHIVE_FIELD(archive, type->extent);
    ARCHIVE_FIELD(archive, type->true_lower_bound);
    ARCHIVE_FIELD(archive, type->true_extent);
    ARCHIVE_FIELD(archive, type->is_dense);
    ARCHIVE_FIELD(archive, type->is_committed);
    ARCHIVE_FIELD(archive, type->is_halved_outside);
    ARCHIVE_FIELD(archive, type->has_set_lower_bound);
    ARCHIVE_FIELD(archive, type->has_set_upper_bound);
    ARCHIVE_FIELD(archive, type->alignment);
    ARCHIVE_FIELD(archive, type->basic_count);
    ARCHIVE_FIELD(archive, type->number);
    ARCHIVE_FIELD(archive, type->handle);
    ARCHIVE_FIELD(archive, type->handle_holders);
    ARCHIVE_FIELD(archive, type->is_permanent);
    archive_text(archive, &type->name);
    archive_attributes(archive, &type->attributes);
    archive_parts(archive, type);
    archive_recipe(archive, &type->recipe);
}

void archive_type(struct archive *archive, struct datatype **place)
{
    MPI_Datatype predefined =
        *place && (*place)->recipe.combiner == MPI_COMBINER_NAMED ? (*place)->handle : 0;

    if (ARCHIVE_FIELD(archive, predefined))
        *place = handle_type(archive->rank, predefined);
    else if (archive_object(archive, place, sizeof **place))
        archive_derived(archive, *place);
    if (*place)
        (*place)->references += archive->is_loading;
}
/* NOLINTEND(misc-no-recursion) */

/* Each holder of its handle has a reference. */
static void *describe_type(struct archive *archive, void *object)
{
    struct datatype *type = object;

    archive_type(archive, &type);
    if (archive->is_loading)
        type->references += type->handle_holders - 1;
    return type;
}

/* The first from that slot on; 0 after the last. */
static MPI_Datatype find_predefined(const struct rank *rank, unsigned slot)
{
    while (slot < PREDEFINED_TYPE_SLOTS && !rank->predefined_types[slot])
        slot++;
    return slot < PREDEFINED_TYPE_SLOTS ? rank->predefined_types[slot]->handle : 0;
}

void archive_types(struct archive *archive)
{
    struct rank *rank = archive->rank;

    for (MPI_Datatype handle = find_predefined(rank, 0); ARCHIVE_FIELD(archive, handle);
         handle = find_predefined(rank, handle_type_slot(handle) + 1)) {
        archive_text(archive, &handle_type(rank, handle)->name);
        archive_attributes(archive, &handle_type(rank, handle)->attributes);
    }
    archive_table(archive, &rank->types, describe_type);
}
