/* Grids. The last dimension changes fastest. */
#include "comm/mpi/objects.h"
#include "comm/mpi/topology.h"

#include <stdlib.h>

struct grid {
    int dimension_count;
    const int *sizes;
    const int *periods;
};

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

static MPI_Comm give_with_grid(struct call *call, struct communicator *communicator,
                               struct grid grid)
{
    if (!communicator)
        return MPI_COMM_NULL;

    int count = grid.dimension_count;
    struct topology *topology = communicator->topology =
        topology_create(call->rank, MPI_CART, (int[]){2 * count, 2 * count, count, count},
                        (const int *[]){NULL, NULL, grid.sizes, grid.periods});
    for (int i = 0; i < 2 * count; i++)
        topology_list(topology, TOPOLOGY_SOURCES)[i] =
            topology_list(topology, TOPOLOGY_DESTINATIONS)[i] =
                shift(grid, communicator->group->own, i / 2, i % 2 ? 1 : -1);
    return communicator_give_handle(call, communicator);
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

int PMPI_Cart_create(MPI_Comm comm_old, int ndims, const int dims[], const int periods[],
                     int reorder, MPI_Comm *comm_cart)
{
    struct call call = CALL_BEGIN();
    struct grid grid = {ndims, dims, periods};
    int size;

    (void)reorder;
    if (call_find_intracommunicator(&call, comm_old) && check_grid(&call, grid, &size) &&
        call_check_pointer(&call, comm_cart))
        *comm_cart = give_with_grid(&call, communicator_take_first(&call, size), grid);
    return call.result;
}
PUBLIC_NAME(MPI_Cart_create);

int PMPI_Cart_map(MPI_Comm comm, int ndims, const int dims[], const int periods[], int *newrank)
{
    struct call call = CALL_BEGIN();
    int size;

    if (!call_find_intracommunicator(&call, comm) ||
        !check_grid(&call, (struct grid){ndims, dims, periods}, &size))
        return call.result;
    return call_answer(&call, newrank,
                       call.communicator->group->own < size ? call.communicator->group->own
                                                            : MPI_UNDEFINED);
}
PUBLIC_NAME(MPI_Cart_map);

int PMPI_Cart_sub(MPI_Comm comm, const int remain_dims[], MPI_Comm *newcomm)
{
    struct call call = CALL_BEGIN();

    if (!call_find_topology(&call, comm, MPI_CART) ||
        !call_check_array(&call, remain_dims, grid_of(call.communicator).dimension_count) ||
        !call_check_pointer(&call, newcomm))
        return call.result;

    struct grid grid = grid_of(call.communicator);
    int *sizes = call_allocate_integers(&call, grid.dimension_count);
    int *periods = call_allocate_integers(&call, grid.dimension_count);
    int kept = 0;
    int colour = 0;
    for (int i = 0; i < grid.dimension_count; i++) {
        sizes[kept] = grid.sizes[i];
        periods[kept] = grid.periods[i];
        if (remain_dims[i])
            kept++;
        else
            colour = colour * grid.sizes[i] + coordinate_of(grid, call.communicator->group->own, i);
    }
    *newcomm = give_with_grid(&call, communicator_split(&call, colour, 0),
                              (struct grid){kept, sizes, periods});
    free(sizes);
    free(periods);
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Cart_sub);

int PMPI_Cartdim_get(MPI_Comm comm, int *ndims)
{
    struct call call = CALL_BEGIN();

    return call_find_topology(&call, comm, MPI_CART)
               ? call_answer(&call, ndims, grid_of(call.communicator).dimension_count)
               : call.result;
}
PUBLIC_NAME(MPI_Cartdim_get);

static int give_coordinates(struct call *call, int member, int room, int *coordinates)
{
    struct grid grid = grid_of(call->communicator);

    if (call_check(call, room >= grid.dimension_count, MPI_ERR_ARG, "an array is too short") &&
        call_check_array(call, coordinates, grid.dimension_count))
        for (int i = 0; i < grid.dimension_count; i++)
            coordinates[i] = coordinate_of(grid, member, i);
    return call->result;
}

int PMPI_Cart_get(MPI_Comm comm, int maxdims, int dims[], int periods[], int coords[])
{
    struct call call = CALL_BEGIN();

    return call_find_topology(&call, comm, MPI_CART) &&
                   topology_read(&call, TOPOLOGY_SIZES, maxdims, dims) &&
                   topology_read(&call, TOPOLOGY_PERIODS, maxdims, periods)
               ? give_coordinates(&call, call.communicator->group->own, maxdims, coords)
               : call.result;
}
PUBLIC_NAME(MPI_Cart_get);

int PMPI_Cart_coords(MPI_Comm comm, int rank, int maxdims, int coords[])
{
    struct call call = CALL_BEGIN();

    return call_find_topology(&call, comm, MPI_CART) &&
                   call_check_member(&call, call.communicator->group, rank)
               ? give_coordinates(&call, rank, maxdims, coords)
               : call.result;
}
PUBLIC_NAME(MPI_Cart_coords);

int PMPI_Cart_rank(MPI_Comm comm, const int coords[], int *rank)
{
    struct call call = CALL_BEGIN();
    int member = 0;

    if (!call_find_topology(&call, comm, MPI_CART) ||
        !call_check_array(&call, coords, grid_of(call.communicator).dimension_count))
        return call.result;

    struct grid grid = grid_of(call.communicator);
    for (int i = 0; i < grid.dimension_count; i++) {
        member = shift(grid, member, i, coords[i]);
        if (!call_check(&call, member != MPI_PROC_NULL, MPI_ERR_ARG,
                        "a coordinate is outside the grid"))
            return call.result;
    }
    return call_answer(&call, rank, member);
}
PUBLIC_NAME(MPI_Cart_rank);

int PMPI_Cart_shift(MPI_Comm comm, int direction, int disp, int *rank_source, int *rank_dest)
{
    struct call call = CALL_BEGIN();

    if (!call_find_topology(&call, comm, MPI_CART) ||
        !call_check(&call, direction >= 0 && direction < grid_of(call.communicator).dimension_count,
                    MPI_ERR_DIMS, "the grid has no such dimension") ||
        !call_check_pointer(&call, rank_source))
        return call.result;

    struct grid grid = grid_of(call.communicator);
    *rank_source = shift(grid, call.communicator->group->own, direction, -(long long)disp);
    return call_answer(&call, rank_dest,
                       shift(grid, call.communicator->group->own, direction, disp));
}
PUBLIC_NAME(MPI_Cart_shift);
