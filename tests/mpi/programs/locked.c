/* Rank 2 asks to move while rank 0 holds a lock for which rank 1 waits. It prints its process, and
 * does so again when it has asked without a window. */
#include <ampi.h>
#include <stdio.h>
#include <unistd.h>

static void move_to_first(void)
{
    int *process;

    AMPI_Migrate_to_pe(0);
    MPI_Comm_get_attr(MPI_COMM_WORLD, AMPI_MY_PROCESS, &process, &(int){0});
    printf("process %d\n", *process);
}

int main(int argc, char **argv)
{
    MPI_Win window;
    int value = 0;
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(&value, sizeof value, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    if (rank == 0)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        MPI_Recv(NULL, 0, MPI_BYTE, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    if (rank < 2) {
        MPI_Win_unlock(0, window);
    } else {
        usleep(100000);
        move_to_first();
        MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    }
    MPI_Win_free(&window);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 2)
        move_to_first();
    return MPI_Finalize();
}
