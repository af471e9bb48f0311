#include "comm/vrun/host.h"

#include <stdlib.h>

struct host this_host;

bool host_agree(bool has_succeeded, struct error *error)
{
    unsigned first = has_succeeded ? this_host.process_count : this_host.process;

    PMPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_UNSIGNED, MPI_MIN, MPI_COMM_WORLD);
    if (first == this_host.process_count)
        return true;
    PMPI_Bcast(error, sizeof *error, MPI_BYTE, (int)first, MPI_COMM_WORLD);
    return false;
}

void *host_gather_all(const void *items, size_t *count, size_t size)
{
    MPI_Count *lengths = host_allocate(this_host.process_count, sizeof *lengths);
    MPI_Aint *starts = host_allocate(this_host.process_count + 1, sizeof *starts);
    MPI_Count length = (MPI_Count)(*count * size);

    PMPI_Allgather(&length, 1, MPI_COUNT, lengths, 1, MPI_COUNT, MPI_COMM_WORLD);
    for (unsigned process = 0; process < this_host.process_count; process++)
        starts[process + 1] = starts[process] + lengths[process];
    *count = (size_t)starts[this_host.process_count] / size;

    void *all = host_allocate(*count, size);
    if (*count > 0)
        PMPI_Allgatherv_c(items, length, MPI_BYTE, all, lengths, starts, MPI_BYTE, MPI_COMM_WORLD);
    free(lengths);
    free(starts);
    return all;
}
