/* A halo exchange on a grid of ranks whose numbers are shuffled, as a mesh partitioner might leave
 * them. docs/traffic.md records it and places it.
 *
 *     lama-mpicc halo.c -o halo && srun -n16 ./halo [STEPS] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FACE = 8192
};

/* The same shuffle on every rank. */
static MPI_Comm make_shuffled_grid(void)
{
    int extents[2] = {0, 0};
    MPI_Comm shuffled;
    MPI_Comm grid;
    int rank;
    int size;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split(MPI_COMM_WORLD, 0, (int)((unsigned)rank * 2654435761U >> 8), &shuffled);
    MPI_Dims_create(size, 2, extents);
    MPI_Cart_create(shuffled, 2, extents, (int[]){0, 0}, 0, &grid);
    MPI_Comm_free(&shuffled);
    return grid;
}

int main(int argc, char **argv)
{
    static double own[FACE];
    static double halo[FACE];
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
    int rank;

    MPI_Init(&argc, &argv);

    MPI_Comm grid = make_shuffled_grid();
    double start = MPI_Wtime();
    for (long step = 0; step < steps; step++) {
        for (int side = 0; side < 4; side++) {
            int from;
            int to;

            MPI_Cart_shift(grid, side / 2, side % 2 ? 1 : -1, &from, &to);
            MPI_Sendrecv(own, FACE, MPI_DOUBLE, to, 0, halo, FACE, MPI_DOUBLE, from, 0, grid,
                         MPI_STATUS_IGNORE);
        }
    }
    MPI_Barrier(grid);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        printf("seconds: %f\n", MPI_Wtime() - start);
    MPI_Comm_free(&grid);
    MPI_Finalize();
    return 0;
}
