/* Heat on a plate, of which each rank has an equal strip. A rank does nothing to overlap its
 * exchange with its work. Prints the microseconds of a step. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROWS = 1 << 15,
    COLUMNS = 128,
    EARLY_STEPS = 20,
    STEPS = 200
};

typedef double row[COLUMNS];

static void exchange(row *strip, int rows, int above, int below)
{
    MPI_Request requests[4];

    MPI_Irecv(strip[0], COLUMNS, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(strip[rows + 1], COLUMNS, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(strip[1], COLUMNS, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(strip[rows], COLUMNS, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static void relax(row *strip, int rows)
{
    for (int y = 1; y <= rows; y++)
        for (int x = 1; x < COLUMNS - 1; x++)
            strip[y][x] = (strip[y - 1][x] + strip[y + 1][x] + strip[y][x] + strip[y][x + 1]) / 4;
}

int main(int argc, char **argv)
{
    double start = 0;
    int rank;
    int size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    int rows = ROWS / size;
    row *strip = malloc(((size_t)rows + 2) * sizeof *strip);
    for (int y = 0; y < rows + 2; y++)
        for (int x = 0; x < COLUMNS; x++)
            strip[y][x] = 1 + x;
    for (int step = -EARLY_STEPS; step < STEPS; step++) {
        if (step == 0) {
            MPI_Barrier(MPI_COMM_WORLD);
            start = MPI_Wtime();
        }
        exchange(strip, rows, rank > 0 ? rank - 1 : MPI_PROC_NULL,
                 rank < size - 1 ? rank + 1 : MPI_PROC_NULL);
        relax(strip, rows);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        printf("%.0f\n", (MPI_Wtime() - start) / STEPS * 1e6);
    free(strip);
    return MPI_Finalize();
}
