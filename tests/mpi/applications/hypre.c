/* Solves a tridiagonal system with hypre's BoomerAMG. The solution is 1, 2, 3 and so on. */
#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <mpi.h>
#include <stdio.h>

enum {
    ROWS_EACH = 10
};

static HYPRE_IJMatrix make_matrix(HYPRE_BigInt first, HYPRE_BigInt last, HYPRE_BigInt rows)
{
    HYPRE_IJMatrix matrix;

    HYPRE_IJMatrixCreate(MPI_COMM_WORLD, first, last, first, last, &matrix);
    HYPRE_IJMatrixSetObjectType(matrix, HYPRE_PARCSR);
    HYPRE_IJMatrixInitialize(matrix);
    for (HYPRE_BigInt row = first; row <= last; row++)
        for (HYPRE_BigInt column = row - 1; column <= row + 1; column++)
            if (column >= 0 && column < rows)
                HYPRE_IJMatrixSetValues(matrix, 1, &(HYPRE_Int){1}, &row, &column,
                                        &(double){row == column ? 2 : -1});
    HYPRE_IJMatrixAssemble(matrix);
    return matrix;
}

/* All zeros, but for the rank's last row. */
static HYPRE_IJVector make_vector(HYPRE_BigInt first, HYPRE_BigInt last, double last_value)
{
    HYPRE_IJVector vector;

    HYPRE_IJVectorCreate(MPI_COMM_WORLD, first, last, &vector);
    HYPRE_IJVectorSetObjectType(vector, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(vector);
    HYPRE_IJVectorSetValues(vector, 1, &last, &last_value);
    HYPRE_IJVectorAssemble(vector);
    return vector;
}

int main(int argc, char **argv)
{
    void *matrix, *right, *solution;
    HYPRE_Solver solver;
    HYPRE_Int iterations;
    double squares;
    int rank, size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    HYPRE_Initialize();

    int rows = size * ROWS_EACH, first = rank * ROWS_EACH, last = first + ROWS_EACH - 1;
    HYPRE_IJMatrixGetObject(make_matrix(first, last, rows), &matrix);
    HYPRE_IJVectorGetObject(make_vector(first, last, last == rows - 1 ? rows + 1 : 0), &right);
    HYPRE_IJVectorGetObject(make_vector(first, last, 0), &solution);

    HYPRE_BoomerAMGCreate(&solver);
    HYPRE_BoomerAMGSetTol(solver, 1e-10);
    HYPRE_BoomerAMGSetMaxIter(solver, 100);
    HYPRE_BoomerAMGSetup(solver, matrix, right, solution);
    HYPRE_BoomerAMGSolve(solver, matrix, right, solution);
    HYPRE_BoomerAMGGetNumIterations(solver, &iterations);
    HYPRE_ParVectorInnerProd(solution, solution, &squares);
    if (rank == 0)
        printf("answer: squares %.2f\nanswer: %d iterations\n", squares, (int)iterations);
    HYPRE_Finalize();
    return MPI_Finalize();
}
