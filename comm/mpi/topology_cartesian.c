#include "comm/mpi/topology_cartesian.h"

#include "comm/mpi/objects.h"
#include "comm/mpi/topology.h"

#include <stdlib.h>

static struct grid grid_of(const struct communicator *communicator)
{
    const struct topology *topology = communicator->topology;

    return (struct grid){topology->lengths[TOPOLOGY_SIZES], topology_list(topology, TOPOLOGY_SIZES),
                         topology_list(topology, TOPOLOGY_PERIODS)};
}

/* How many ranks apart a dimension's neighbours are. */
static int stride_of(struct grid grid, int dimension)
{
    int stride = 1;

    while (++dimension < grid.dimension_count)
        stride *= grid.sizes[dimension];
    return stride;
}

static int coordinate_of(struct grid grid, int member, int dimension)
{
    return member / stride_of(grid, dimension) % grid.sizes[dimension];
}

static int shift(struct grid grid, int member, int dimension, long long distance)
{
    int size = grid.sizes[dimension];
    int from = coordinate_of(grid, member, dimension);
    long long to = from + distance;

    if (!grid.periods[dimension] && (to < 0 || to >= size))
        return MPI_PROC_NULL;
    return member + ((int)((to % size + size) % size) - from) * stride_of(grid, dimension);
}

static struct communicator *add_grid(struct call *call, struct communicator *communicator,
                                     struct grid grid)
{
    if (!communicator)
        return NULL;

    int count = grid.dimension_count;
    struct topology *topology = communicator->topology =
        topology_create(call->rank, MPI_CART, (int[]){2 * count, 2 * count, count, count},
                        (const int *[]){NULL, NULL, grid.sizes, grid.periods});
    for (int i = 0; i < 2 * count; i++)
        topology_list(topology, TOPOLOGY_SOURCES)[i] =
            topology_list(topology, TOPOLOGY_DESTINATIONS)[i] =
                shift(grid, communicator->group->own, i / 2, i % 2 ? 1 : -1);
    return communicator;
}

static bool check_grid(struct call *call, struct grid grid, int *size)
{
    if (!call_check(call, grid.dimension_count >= 0, MPI_ERR_DIMS, "their number is negative") ||
        !call_check_array(call, grid.sizes, grid.dimension_count) ||
        !call_check_array(call, grid.periods, grid.dimension_count))
        return false;
    *size = 1;
    for (int i = 0; i < grid.dimension_count; i++)
        if (!call_check(call, grid.sizes[i] >= 0, MPI_ERR_DIMS, "a size is negative") ||
            !call_check(call,
                        !__builtin_mul_overflow(*size, grid.sizes[i], size) &&
                            *size <= call->communicator->group->size,
                        MPI_ERR_ARG, "the grid is larger than the communicator"))
            return false;
    return true;
}

struct communicator *grid_create(struct call *call, struct grid grid)
{
    int size;

    return check_grid(call, grid, &size) ? add_grid(call, communicator_take_first(call, size), grid)
                                         : NULL;
}

int grid_map(struct call *call, struct grid grid)
{
    int size;

    return check_grid(call, grid, &size) ? topology_map(call, size) : MPI_UNDEFINED;
}

struct communicator *grid_cut(struct call *call, const int *remain_dims)
{
    struct grid grid = grid_of(call->communicator);

    if (!call_check_array(call, remain_dims, grid.dimension_count))
        return NULL;

    int *sizes = call_allocate_integers(call, grid.dimension_count);
    int *periods = call_allocate_integers(call, grid.dimension_count);
    int kept = 0;
    int colour = 0;
    for (int i = 0; i < grid.dimension_count; i++) {
        sizes[kept] = grid.sizes[i];
        periods[kept] = grid.periods[i];
        if (remain_dims[i])
            kept++;
        else
            colour =
                colour * grid.sizes[i] + coordinate_of(grid, call->communicator->group->own, i);
    }

    struct communicator *cut =
        add_grid(call, communicator_split(call, colour, 0), (struct grid){kept, sizes, periods});
    free(sizes);
    free(periods);
    return cut;
}

void grid_locate(struct call *call, int member, int room, int *coordinates)
{
    struct grid grid = grid_of(call->communicator);

    if (call_check(call, room >= grid.dimension_count, MPI_ERR_ARG, "an array is too short") &&
        call_check_array(call, coordinates, grid.dimension_count))
        for (int i = 0; i < grid.dimension_count; i++)
            coordinates[i] = coordinate_of(grid, member, i);
}

void grid_describe(struct call *call, int room, int *sizes, int *periods, int *coordinates)
{
    if (topology_read(call, TOPOLOGY_SIZES, room, sizes) &&
        topology_read(call, TOPOLOGY_PERIODS, room, periods))
        grid_locate(call, call->communicator->group->own, room, coordinates);
}

int grid_find_member(struct call *call, const int *coordinates)
{
    struct grid grid = grid_of(call->communicator);
    int member = call_check_array(call, coordinates, grid.dimension_count) ? 0 : MPI_PROC_NULL;

    for (int i = 0; i < grid.dimension_count && member != MPI_PROC_NULL; i++) {
        member = shift(grid, member, i, coordinates[i]);
        call_check(call, member != MPI_PROC_NULL, MPI_ERR_ARG, "a coordinate is outside the grid");
    }
    return member;
}

void grid_shift(struct call *call, int dimension, int distance, int *source, int *destination)
{
    struct grid grid = grid_of(call->communicator);

    if (!call_check(call, dimension >= 0 && dimension < grid.dimension_count, MPI_ERR_DIMS,
                    "the grid has no such dimension"))
        return;
    *source = shift(grid, call->communicator->group->own, dimension, -(long long)distance);
    *destination = shift(grid, call->communicator->group->own, dimension, distance);
}
