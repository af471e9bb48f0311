/* Usage: petsc SOLVES PETSC-OPTION...
 * Solves Poisson's equation on a square grid, again and again. The options choose the grid and the
 * solver. */
#include <petscdmda.h>
#include <petscksp.h>
#include <stdlib.h>

static PetscErrorCode make_matrix(KSP solver, Mat unused, Mat matrix, void *context)
{
    DMDALocalInfo part;
    DM grid;

    KSPGetDM(solver, &grid);
    DMDAGetLocalInfo(grid, &part);
    for (PetscInt y = part.ys; y < part.ys + part.ym; y++) {
        for (PetscInt x = part.xs; x < part.xs + part.xm; x++) {
            MatStencil stencil[] = {{.i = x, .j = y},
                                    {.i = x - 1, .j = y},
                                    {.i = x + 1, .j = y},
                                    {.i = x, .j = y - 1},
                                    {.i = x, .j = y + 1}};
            bool is_edge = x == 0 || y == 0 || x == part.mx - 1 || y == part.my - 1;
            PetscScalar weights[] = {4, -(x > 1), -(x < part.mx - 2), -(y > 1), -(y < part.my - 2)};

            MatSetValuesStencil(matrix, 1, stencil, is_edge ? 1 : 5, stencil, weights,
                                INSERT_VALUES);
        }
    }
    MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY);
    return MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY);
}

static PetscErrorCode make_right_side(KSP solver, Vec right, void *context)
{
    return VecSet(right, 1);
}

int main(int argc, char **argv)
{
    KSP solver;
    DM grid;

    PetscInitialize(&argc, &argv, NULL, NULL);
    DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_STAR, 5, 5,
                 PETSC_DECIDE, PETSC_DECIDE, 1, 1, NULL, NULL, &grid);
    DMSetFromOptions(grid);
    DMSetUp(grid);
    KSPCreate(PETSC_COMM_WORLD, &solver);
    KSPSetDM(solver, grid);
    KSPSetComputeOperators(solver, make_matrix, NULL);
    KSPSetComputeRHS(solver, make_right_side, NULL);
    KSPSetErrorIfNotConverged(solver, PETSC_TRUE);
    KSPSetFromOptions(solver);
    PetscCall(KSPSolve(solver, NULL, NULL));
    MPI_Pcontrol(1);
    for (int solves = atoi(argv[1]); solves > 0; solves--)
        PetscCall(KSPSolve(solver, NULL, NULL));
    return MPI_Finalize();
}
