#include "comm/abi/queries.h"

#include "comm/abi/arrays.h"
#include "common/text.h"

#include <string.h>

int count_partners(abi_handle communicator, int *count)
{
    MPI_Comm handle = (MPI_Comm)communicator_to_native(communicator);
    int is_inter;
    int failure = native.MPI_Comm_test_inter(handle, &is_inter);

    if (failure)
        return failure;
    return (is_inter ? native.MPI_Comm_remote_size : native.MPI_Comm_size)(handle, count);
}

int count_at_root(abi_handle communicator, int root, int count, int *length)
{
    int own = 0;
    int failure = native.MPI_Comm_rank((MPI_Comm)communicator_to_native(communicator), &own);

    *length = own == root ? count : 0;
    return failure;
}

void spawn_codes_to_abi(int *codes, int failure, abi_handle communicator, int root, int count,
                        const int *process_counts)
{
    int error_class = MPI_SUCCESS;

    native.MPI_Error_class(failure, &error_class);
    if (!codes || error_class != MPI_ERR_SPAWN || count_at_root(communicator, root, count, &count))
        return;
    for (int i = 0; i < count; codes += process_counts[i++])
        integers_to_abi(codes, process_counts[i], error_to_abi);
}

static int count_neighbours(abi_handle communicator, int *sources, int *destinations)
{
    MPI_Comm handle = (MPI_Comm)communicator_to_native(communicator);
    int topology = MPI_UNDEFINED;
    int failure = native.MPI_Topo_test(handle, &topology);
    int member;

    *sources = 0;
    if (topology == MPI_DIST_GRAPH)
        return native.MPI_Dist_graph_neighbors_count(handle, sources, destinations, &(int){0});
    if (topology == MPI_GRAPH) {
        native.MPI_Comm_rank(handle, &member);
        native.MPI_Graph_neighbors_count(handle, member, sources);
    } else if (topology == MPI_CART) {
        native.MPI_Cartdim_get(handle, sources);
        *sources *= 2;
    }
    *destinations = *sources;
    return failure;
}

int count_destinations(abi_handle communicator, int *count)
{
    return count_neighbours(communicator, &(int){0}, count);
}

int count_sources(abi_handle communicator, int *count)
{
    return count_neighbours(communicator, count, &(int){0});
}

void attribute_to_abi(int key, void *value)
{
    static const struct {
        int key;
        int native;
        int abi;
    } constants[] = {
        {ABI_MPI_HOST, MPI_PROC_NULL, ABI_MPI_PROC_NULL},
        {ABI_MPI_IO, MPI_PROC_NULL, ABI_MPI_PROC_NULL},
        {ABI_MPI_IO, MPI_ANY_SOURCE, ABI_MPI_ANY_SOURCE},
        {ABI_MPI_LASTUSEDCODE, MPI_ERR_LASTCODE, ABI_MPI_ERR_LASTCODE},
        {ABI_MPI_WIN_CREATE_FLAVOR, MPI_WIN_FLAVOR_CREATE, ABI_MPI_WIN_FLAVOR_CREATE},
        {ABI_MPI_WIN_CREATE_FLAVOR, MPI_WIN_FLAVOR_ALLOCATE, ABI_MPI_WIN_FLAVOR_ALLOCATE},
        {ABI_MPI_WIN_CREATE_FLAVOR, MPI_WIN_FLAVOR_DYNAMIC, ABI_MPI_WIN_FLAVOR_DYNAMIC},
        {ABI_MPI_WIN_CREATE_FLAVOR, MPI_WIN_FLAVOR_SHARED, ABI_MPI_WIN_FLAVOR_SHARED},
        {ABI_MPI_WIN_MODEL, MPI_WIN_SEPARATE, ABI_MPI_WIN_SEPARATE},
        {ABI_MPI_WIN_MODEL, MPI_WIN_UNIFIED, ABI_MPI_WIN_UNIFIED},
    };
    const int *given;

    memcpy(&given, value, sizeof given);
    for (size_t i = 0; i < ARRAY_LENGTH(constants); i++)
        if (constants[i].key == key && constants[i].native == *given)
            memcpy(value, &(const int *){&constants[i].abi}, sizeof given);
}

/* The order comes last. Before it, a distributed array has its distributions, their arguments and
 * the grid, whether its sizes are among the integers or among the large counts. */
void contents_to_abi(abi_handle type, int *integers)
{
    MPI_Count count;
    MPI_Count ignored;
    int combiner;

    native.MPI_Type_get_envelope_c((MPI_Datatype)datatype_to_native(type), &count, &ignored,
                                   &ignored, &ignored, &combiner);
    if (combiner != MPI_COMBINER_SUBARRAY && combiner != MPI_COMBINER_DARRAY)
        return;

    int *order = &integers[count - 1];
    *order = (int)order_to_abi(*order);
    if (combiner == MPI_COMBINER_DARRAY) {
        int dimension_count = integers[2];

        integers_to_abi(order - 3 * dimension_count, dimension_count, distribution_to_abi);
        integers_to_abi(order - 2 * dimension_count, dimension_count, block_size_to_abi);
    }
}
