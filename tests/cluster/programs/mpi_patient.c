/* As patient.c, for MPI: the ranks compute and agree in turns, until the file `stop` is there. */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char ready[32];

    MPI_Init(&argc, &argv);
    snprintf(ready, sizeof ready, "ready.%d", getpid());
    close(creat(ready, 0644));
    for (int stops = 0; !stops;) {
        for (volatile int i = 0; i < 20000000; i++)
            continue;
        MPI_Allreduce(&(int){access("stop", F_OK) == 0}, &stops, 1, MPI_INT, MPI_MAX,
                      MPI_COMM_WORLD);
    }
    MPI_Finalize();
}
