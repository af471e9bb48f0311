#include "comm/fortran/section.h"

#include "comm/fortran/failure.h"
#include "comm/fortran/sentinels.h"

static void check_room(const struct section *section, const struct shape *shape, MPI_Count count,
                       MPI_Datatype type)
{
    MPI_Count bound, extent, true_bound, true_extent;

    if (PMPI_Type_get_extent_c(type, &bound, &extent) != MPI_SUCCESS)
        return;
    PMPI_Type_get_true_extent_c(type, &true_bound, &true_extent);

    MPI_Count last = (count - 1) * extent;
    if (true_extent > 0 && (true_bound + (last < 0 ? last : 0) < 0 ||
                            true_bound + true_extent + (last > 0 ? last : 0) >
                                (MPI_Count)(shape->run * shape_count_runs(shape))))
        fortran_fail(section->function, "the count and the datatype reach beyond the array "
                                        "section. Give a larger section, or a smaller count");
}

bool section_describe(struct section *section, MPI_Count count, MPI_Datatype *type)
{
    struct shape shape;

    section->is_unused = count <= 0 || *type == MPI_DATATYPE_NULL;
    if (section->is_unused || !shape_find_gaps(section->array, &shape))
        return false;
    check_room(section, &shape, count, *type);
    section->type = shape_make_type(&shape, count, *type);
    if (section->type == MPI_DATATYPE_NULL)
        return false;
    *type = section->type;
    return true;
}

void *section_lend(struct section *section)
{
    struct shape shape;

    if (section->type != MPI_DATATYPE_NULL || section->is_unused ||
        !shape_find_gaps(section->array, &shape))
        return sentinel_buffer(section->array->first);
    if (section->span == SPAN_EPOCH)
        fortran_fail(section->function, "an item of the datatype lies across a gap in the array "
                                        "section. Give its elements' type, or a contiguous array");
    section->copy = copy_create(&shape, section->is_written);
    return copy_bytes(section->copy);
}

void section_close(struct section *section, int error, const MPI_Request *request)
{
    if (section->type != MPI_DATATYPE_NULL)
        PMPI_Type_free(&section->type);
    else if (section->copy && request && error == MPI_SUCCESS)
        copy_hand_over(section->copy, *request, section->span == SPAN_PERSISTENT);
    else if (section->copy)
        copy_finish(section->copy);
}

void *section_demand_contiguous(const struct descriptor *array, const char *function)
{
    struct shape shape;

    if (shape_find_gaps(array, &shape))
        fortran_fail(function, "the array section has gaps. Give a contiguous array");
    return sentinel_buffer(array->first);
}
