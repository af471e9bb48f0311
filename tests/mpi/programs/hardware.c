/* Usage: hardware RESOURCE|unguided|PROCESS-SET
 * Rank 0 prints, for each rank, the lowest rank of its part and the part's size, or "-"; then the
 * resource of its own split, and whether it lies within one core. */
#include "harness.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    bool is_unguided = strcmp(argv[1], "unguided") == 0;
    bool is_set = strncmp(argv[1], "mpi://", 6) == 0;
    char resource[32] = "none";
    char in_core[8] = "";
    int own[2] = {-1, 0};
    int all[64][2];
    MPI_Info info;
    MPI_Comm part;
    int flag;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    MPI_Info_create(&info);
    if (!is_unguided)
        MPI_Info_set(info, is_set ? "mpi_pset_name" : "mpi_hw_resource_type", argv[1]);
    MPI_Comm_split_type(WORLD,
                        is_unguided ? MPI_COMM_TYPE_HW_UNGUIDED
                        : is_set    ? MPI_COMM_TYPE_RESOURCE_GUIDED
                                    : MPI_COMM_TYPE_HW_GUIDED,
                        0, info, &part);
    if (part != MPI_COMM_NULL) {
        MPI_Allreduce(&rank, &own[0], 1, MPI_INT, MPI_MIN, part);
        MPI_Comm_size(part, &own[1]);
    }
    MPI_Info_get_string(info, "mpi_hw_resource_type", &(int){sizeof resource}, resource, &flag);
    MPI_Get_hw_resource_info(&info);
    MPI_Info_get_string(info, "hwloc://Core", &(int){sizeof in_core}, in_core, &flag);
    MPI_Gather(own, 2, MPI_INT, all, 2, MPI_INT, 0, WORLD);
    for (int other = 0; rank == 0 && other < size; other++)
        printf(all[other][1] ? "%d/%d " : "- ", all[other][0], all[other][1]);
    if (rank == 0)
        printf("%s %s\n", resource, in_core);
    return MPI_Finalize();
}
