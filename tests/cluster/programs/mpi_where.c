/* Prints the MPI rank, the host, the CPUs that the kernel allows, Slurm's number for the task,
 * and how many ranks MPI believes to share the node. */
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const char *task = getenv("SLURM_PROCID");
    char host[64] = "";
    cpu_set_t cpus;
    MPI_Comm node;
    int rank;
    int neighbours;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &neighbours);
    gethostname(host, sizeof host - 1);
    sched_getaffinity(0, sizeof cpus, &cpus);

    printf("%d %s ", rank, host);
    for (size_t cpu = 0, listed = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &cpus))
            printf("%s%zu", listed++ ? "," : "", cpu);
    printf(" %s %d\n", task ? task : "none", neighbours);
    fflush(stdout);

    MPI_Barrier(MPI_COMM_WORLD);
    /* Debian's MPICH never returns from MPI_Finalize across two of the sandbox's nodes. */
    if (argc > 1)
        _exit(0);
    MPI_Finalize();
    return 0;
}
