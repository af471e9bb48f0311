/* Solves a tridiagonal system with MUMPS, whose Fortran calls libmpifort. The ranks each give some
 * rows, and the solution is 1, 2, 3 and so on. */
#include <dmumps_c.h>
#include <mpi.h>
#include <stdio.h>

enum {
    ROWS = 200,
    START = -1,
    SOLVE = 6,
    END = -2
};

static void add_entry(DMUMPS_STRUC_C *solver, int row, int column, double value)
{
    if (column < 1 || column > ROWS)
        return;
    solver->irn_loc[solver->nnz_loc] = row;
    solver->jcn_loc[solver->nnz_loc] = column;
    solver->a_loc[solver->nnz_loc++] = value;
}

int main(int argc, char **argv)
{
    static int rows[3 * ROWS], columns[3 * ROWS];
    static double values[3 * ROWS], right[ROWS] = {[ROWS - 1] = ROWS + 1};
    DMUMPS_STRUC_C solver = {.job = START, .par = 1};
    double sum = 0;
    int rank, size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    solver.comm_fortran = MPI_Comm_c2f(MPI_COMM_WORLD);
    dmumps_c(&solver);

    solver.icntl[3 - 1] = 0;  /* no statistics */
    solver.icntl[18 - 1] = 3; /* the matrix is distributed */
    solver.n = ROWS;
    solver.irn_loc = rows;
    solver.jcn_loc = columns;
    solver.a_loc = values;
    solver.rhs = right;
    for (int row = rank + 1; row <= ROWS; row += size)
        for (int column = row - 1; column <= row + 1; column++)
            add_entry(&solver, row, column, row == column ? 2 : -1);
    solver.job = SOLVE;
    dmumps_c(&solver);

    for (int row = 0; row < ROWS; row++)
        sum += right[row];
    if (rank == 0)
        printf("answer: status %d, sum %.4f\n", solver.infog[0], sum);
    solver.job = END;
    dmumps_c(&solver);
    return MPI_Finalize();
}
