#include "comm/record/shares.h"

#include <stdlib.h>

int own_member(MPI_Comm communicator)
{
    int member;

    PMPI_Comm_rank(communicator, &member);
    return member;
}

bool is_inter(MPI_Comm communicator)
{
    int answer;

    PMPI_Comm_test_inter(communicator, &answer);
    return answer;
}

bool is_root(int root, MPI_Comm communicator)
{
    return is_inter(communicator) ? root == MPI_ROOT : root == own_member(communicator);
}

bool sends_to(int root, MPI_Comm communicator)
{
    return root >= 0 && !is_root(root, communicator);
}

long long counts_get(struct counts counts, int member)
{
    if (counts.width == 0)
        return counts.each;
    return counts.width == sizeof(int) ? ((const int *)counts.array)[member]
                                       : ((const MPI_Count *)counts.array)[member];
}

static long long add(struct counts counts, int size)
{
    long long sum = counts.each * size;

    for (int member = 0; counts.width > 0 && member < size; member++)
        sum += counts_get(counts, member);
    return sum;
}

long long counts_add_own(struct counts counts, MPI_Comm communicator)
{
    int size;

    PMPI_Comm_size(communicator, &size);
    return add(counts, size);
}

long long counts_add_partners(struct counts counts, MPI_Comm communicator)
{
    int size;

    (is_inter(communicator) ? PMPI_Comm_remote_size : PMPI_Comm_size)(communicator, &size);
    return add(counts, size);
}

static int *list_on_grid(MPI_Comm communicator, int *count)
{
    int dimensions;

    PMPI_Cartdim_get(communicator, &dimensions);
    *count = 2 * dimensions;

    int *neighbours = calloc((size_t)*count + 1, sizeof *neighbours);
    for (int i = 0; neighbours && i < *count; i += 2)
        PMPI_Cart_shift(communicator, i / 2, 1, &neighbours[i], &neighbours[i + 1]);
    return neighbours;
}

static int *list_in_graph(MPI_Comm communicator, int *count)
{
    PMPI_Graph_neighbors_count(communicator, own_member(communicator), count);

    int *neighbours = calloc((size_t)*count + 1, sizeof *neighbours);
    if (neighbours)
        PMPI_Graph_neighbors(communicator, own_member(communicator), *count, neighbours);
    return neighbours;
}

/* The sources and the weights lie behind the destinations. */
static int *list_in_distributed_graph(MPI_Comm communicator, int *count)
{
    int source_count;

    PMPI_Dist_graph_neighbors_count(communicator, &source_count, count, &(int){0});

    int *neighbours = calloc(2 * ((size_t)*count + (size_t)source_count) + 1, sizeof *neighbours);
    if (neighbours) {
        int *weights = neighbours + *count;
        int *sources = weights + *count;

        PMPI_Dist_graph_neighbors(communicator, source_count, sources, sources + source_count,
                                  *count, neighbours, weights);
    }
    return neighbours;
}

int *list_neighbours(MPI_Comm communicator, int *count)
{
    int kind;

    PMPI_Topo_test(communicator, &kind);
    return (kind == MPI_CART    ? list_on_grid
            : kind == MPI_GRAPH ? list_in_graph
                                : list_in_distributed_graph)(communicator, count);
}
