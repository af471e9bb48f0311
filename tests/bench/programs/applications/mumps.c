/* Usage: mumps SOLVES SIDE
 * Factorises the matrix of Poisson's equation on a square grid with MUMPS, and solves with it,
 * again and again. */
#include <dmumps_c.h>
#include <mpi.h>
#include <stdlib.h>

enum {
    START = -1,
    ANALYSE = 1,
    FACTORISE_AND_SOLVE = 5
};

static void add_entry(DMUMPS_STRUC_C *solver, int row, int column, double value)
{
    solver->irn[solver->nnz] = row + 1;
    solver->jcn[solver->nnz] = column + 1;
    solver->a[solver->nnz++] = value;
}

static void run(DMUMPS_STRUC_C *solver, int job)
{
    solver->job = job;
    dmumps_c(solver);
    if (solver->infog[0] < 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char **argv)
{
    int side = atoi(argv[2]), rows = side * side;
    DMUMPS_STRUC_C solver = {.par = 1, .sym = 1};

    MPI_Init(&argc, &argv);
    solver.comm_fortran = MPI_Comm_c2f(MPI_COMM_WORLD);
    run(&solver, START);
    solver.icntl[3 - 1] = 0; /* no statistics */
    solver.icntl[7 - 1] = 0; /* AMD, whose order is the same in every run */
    solver.n = rows;
    solver.irn = calloc(3 * rows, sizeof(int));
    solver.jcn = calloc(3 * rows, sizeof(int));
    solver.a = calloc(3 * rows, sizeof(double));
    solver.rhs = calloc(rows, sizeof(double));
    for (int row = 0; row < rows; row++) {
        add_entry(&solver, row, row, 4);
        if (row % side > 0)
            add_entry(&solver, row, row - 1, -1);
        if (row >= side)
            add_entry(&solver, row, row - side, -1);
    }
    run(&solver, ANALYSE);
    MPI_Pcontrol(1);
    for (int solves = atoi(argv[1]); solves > 0; solves--) {
        for (int row = 0; row < rows; row++)
            solver.rhs[row] = 1;
        run(&solver, FACTORISE_AND_SOLVE);
    }
    return MPI_Finalize();
}
