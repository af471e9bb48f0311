#include "comm/fortran/shape.h"

bool shape_find_gaps(const struct descriptor *array, struct shape *shape)
{
    shape->first = array->first;
    shape->run = array->element_size;
    shape->rank = 0;
    for (int i = 0; i < array->rank; i++) {
        ptrdiff_t count = array->dimensions[i].upper_bound - array->dimensions[i].lower_bound + 1;
        ptrdiff_t stride = array->dimensions[i].stride *
                           (array->span > 0 ? array->span : (ptrdiff_t)array->element_size);

        if (count <= 0) /* or of assumed size, which is contiguous */
            return false;
        if (shape->rank == 0 && stride == (ptrdiff_t)shape->run)
            shape->run *= (size_t)count;
        else if (count > 1)
            shape->dimensions[shape->rank++] = (struct dimension){count, stride};
    }
    return shape->rank > 0 && shape->run > 0;
}

size_t shape_count_runs(const struct shape *shape)
{
    size_t runs = 1;

    for (int i = 0; i < shape->rank; i++)
        runs *= (size_t)shape->dimensions[i].count;
    return runs;
}

char *shape_find_run(const struct shape *shape, size_t index)
{
    char *run = shape->first;

    for (int i = 0; i < shape->rank; i++) {
        run += (ptrdiff_t)index % shape->dimensions[i].count * shape->dimensions[i].stride;
        index /= (size_t)shape->dimensions[i].count;
    }
    return run;
}

/* The extent of a type whose data lies within it, or else 0. */
static MPI_Aint measure_item(MPI_Datatype item)
{
    MPI_Aint bound, extent, true_bound, true_extent;

    if (PMPI_Type_get_extent(item, &bound, &extent) != MPI_SUCCESS)
        return 0;
    PMPI_Type_get_true_extent(item, &true_bound, &true_extent);
    return true_bound >= 0 && true_bound + true_extent <= extent ? extent : 0;
}

/* Of the slabs along a dimension, the count takes some whole. What is left lies in the next slab,
 * and is described by the dimensions below. */
static MPI_Datatype join_slabs(const struct dimension *dimensions, int rank, MPI_Count count,
                               MPI_Datatype item)
{
    MPI_Datatype slab = item, parts[MOST_DIMENSIONS + 1], joined;
    MPI_Count lengths[MOST_DIMENSIONS + 1], offsets[MOST_DIMENSIONS + 1];

    for (int i = 0; i < rank; i++) {
        MPI_Count whole = i == rank - 1 ? count : count % dimensions[i].count;
        MPI_Datatype smaller = slab;
        int place = rank - 1 - i;

        PMPI_Type_create_hvector_c(whole, 1, dimensions[i].stride, smaller, &parts[place]);
        lengths[place] = whole > 0;
        offsets[place] = 0;
        for (int lower = place + 1; lower < rank; lower++)
            offsets[lower] += whole * dimensions[i].stride;
        count /= dimensions[i].count;
        PMPI_Type_create_hvector_c(dimensions[i].count, 1, dimensions[i].stride, smaller, &slab);
        if (i > 0)
            PMPI_Type_free(&smaller);
    }
    PMPI_Type_free(&slab);
    PMPI_Type_create_struct_c(rank, lengths, offsets, parts, &joined);
    for (int i = 0; i < rank; i++)
        PMPI_Type_free(&parts[i]);
    PMPI_Type_commit(&joined);
    return joined;
}

MPI_Datatype shape_make_type(const struct shape *shape, MPI_Count count, MPI_Datatype item)
{
    MPI_Aint extent = measure_item(item);
    MPI_Aint run = (MPI_Aint)shape->run;

    if (extent == 0 || run % extent != 0)
        return MPI_DATATYPE_NULL;

    struct dimension dimensions[MOST_DIMENSIONS + 1] = {{run / extent, extent}};
    for (int i = 0; i < shape->rank; i++)
        dimensions[i + 1] = shape->dimensions[i];
    return join_slabs(dimensions, shape->rank + 1, count, item);
}
