/* Usage: hypre SOLVES SIDE
 * Sets up BoomerAMG for Poisson's equation in a cube, and solves with it in CG, again and again. */
#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <mpi.h>
#include <stdlib.h>

static HYPRE_ParVector make_vector(HYPRE_ParCSRMatrix matrix)
{
    HYPRE_BigInt first, last, unused;
    HYPRE_IJVector vector;
    void *object;

    HYPRE_ParCSRMatrixGetLocalRange(matrix, &first, &last, &unused, &unused);
    HYPRE_IJVectorCreate(MPI_COMM_WORLD, first, last, &vector);
    HYPRE_IJVectorSetObjectType(vector, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(vector);
    HYPRE_IJVectorAssemble(vector);
    HYPRE_IJVectorGetObject(vector, &object);
    return object;
}

int main(int argc, char **argv)
{
    int side = atoi(argv[2]), rank, size;
    HYPRE_Solver solver, multigrid;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    HYPRE_Initialize();

    HYPRE_ParCSRMatrix matrix = GenerateLaplacian(MPI_COMM_WORLD, side, side, side, 1, 1, size, 0,
                                                  0, rank, (HYPRE_Real[]){6, -1, -1, -1});
    HYPRE_ParVector right = make_vector(matrix), solution = make_vector(matrix);
    HYPRE_ParVectorSetConstantValues(right, 1);
    MPI_Pcontrol(1);
    for (int solves = atoi(argv[1]); solves > 0; solves--) {
        HYPRE_BoomerAMGCreate(&multigrid);
        HYPRE_BoomerAMGSetMaxIter(multigrid, 1);
        HYPRE_BoomerAMGSetTol(multigrid, 0);
        HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &solver);
        HYPRE_ParCSRPCGSetTol(solver, 1e-10);
        HYPRE_ParCSRPCGSetPrecond(solver, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, multigrid);
        HYPRE_ParVectorSetConstantValues(solution, 0);
        if (HYPRE_ParCSRPCGSetup(solver, matrix, right, solution) ||
            HYPRE_ParCSRPCGSolve(solver, matrix, right, solution))
            MPI_Abort(MPI_COMM_WORLD, 1);
        HYPRE_ParCSRPCGDestroy(solver);
        HYPRE_BoomerAMGDestroy(multigrid);
    }
    return MPI_Finalize();
}
