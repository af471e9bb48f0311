/* The courier ends its duty towards rank 1 while the first connection to rank 2 is being made, and
 * rank 2 finds all that has come for it at once. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static void accept_and_leave(void)
{
    for (int poll = 0; poll < 4; poll++)
        MPI_Iprobe(0, 0, MPI_COMM_WORLD, &(int){0}, MPI_STATUS_IGNORE);
    usleep(300000);
}

int main(int argc, char **argv)
{
    MPI_Request request;
    static int values[16000]; /* too long for the courier to take */
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        values[0] = 7;
        usleep(50000);
        MPI_Send(values, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
        MPI_Isend(values, 16000, MPI_INT, 2, 0, MPI_COMM_WORLD, &request);
        usleep(400000);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        usleep(rank == 1 ? 250000 : 150000);
        if (rank == 2)
            accept_and_leave();
        MPI_Recv(values, 16000, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        printf("%d\n", values[0]);
    }
    return MPI_Finalize();
}
