/* Usage: recovery copy|checkpoint|death ROUNDS MEBIBYTES. Each rank has so much data. Prints the
 * microseconds of its last copy to the next rank, of the last checkpoint in memory, or from the
 * death of the last rank's process after that until all ranks run again. */
#include <ampi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank;
static int size;

/* MPI_Wtime would go back with the ranks. */
static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_REALTIME, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Of the last round. Without `copy`, they are checkpoints. */
static double time_rounds(int rounds, const char *data, char *copy, int length)
{
    double start = 0;

    for (int round = 0; round < rounds; round++) {
        MPI_Barrier(WORLD);
        start = now();
        if (copy)
            MPI_Sendrecv(data, length, MPI_BYTE, (rank + 1) % size, 0, copy, length, MPI_BYTE,
                         (rank + size - 1) % size, 0, WORLD, MPI_STATUS_IGNORE);
        else
            AMPI_Migrate(AMPI_INFO_CHKPT_IN_MEMORY);
        MPI_Barrier(WORLD);
    }
    return now() - start;
}

/* A link's text holds the time of death, which no rollback changes. */
static double time_death(void)
{
    char text[32] = "";

    if (rank == size - 1 && snprintf(text, sizeof text, "%.6f", now()) &&
        symlink(text, "death") == 0)
        raise(SIGKILL);
    MPI_Barrier(WORLD);
    if (readlink("death", text, sizeof text - 1) < 0)
        MPI_Abort(WORLD, 1);
    return now() - strtod(text, NULL);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);

    int length = (int)strtol(argv[3], NULL, 10) << 20;
    char *data = memset(malloc((size_t)length), 1 + rank, (size_t)length);
    char *copy = strcmp(argv[1], "copy") == 0 ? malloc((size_t)length) : NULL;
    double seconds = time_rounds((int)strtol(argv[2], NULL, 10), data, copy, length);

    if (strcmp(argv[1], "death") == 0)
        seconds = time_death();
    if (rank == 0)
        printf("%.0f\n", seconds * 1e6);
    free(copy);
    free(data);
    return MPI_Finalize();
}
