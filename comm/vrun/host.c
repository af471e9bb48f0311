#include "comm/vrun/host.h"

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
