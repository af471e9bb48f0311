/* The least time that a few calls take in one rank, which sends to itself. With no other process to
 * wait for, what an interface adds stands out. */
#include <mpi.h>
#include <stdio.h>

enum {
    WINDOW = 32,
    REPEATS = 200,
    ROUNDS = 2000
};

static double values[2 * WINDOW];

static void ask_rank(void)
{
    for (int i = 0; i < WINDOW; i++)
        MPI_Comm_rank(MPI_COMM_WORLD, &(int){0});
}

static void exchange(void)
{
    for (int i = 0; i < WINDOW; i++)
        MPI_Sendrecv(&values[0], 1, MPI_DOUBLE, 0, 0, &values[1], 1, MPI_DOUBLE, 0, 0,
                     MPI_COMM_WORLD, &(MPI_Status){0});
}

static void stream(void)
{
    MPI_Request requests[2 * WINDOW];
    MPI_Status statuses[2 * WINDOW];

    for (int i = 0; i < WINDOW; i++)
        MPI_Irecv(&values[i], 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[i]);
    for (int i = WINDOW; i < 2 * WINDOW; i++)
        MPI_Isend(&values[i], 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[i]);
    MPI_Waitall(2 * WINDOW, requests, statuses);
}

static void measure(const char *name, void (*run)(void))
{
    double least = 1;

    for (int round = 0; round < ROUNDS; round++) {
        double start = MPI_Wtime();

        for (int i = 0; i < REPEATS; i++)
            run();

        double seconds = MPI_Wtime() - start;
        least = seconds < least ? seconds : least;
    }
    printf("%-20s %6.1f ns\n", name, least * 1e9 / (REPEATS * WINDOW));
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    measure("Comm_rank", ask_rank);
    measure("Sendrecv", exchange);
    measure("Irecv+Isend+Waitall", stream);
    return MPI_Finalize();
}
