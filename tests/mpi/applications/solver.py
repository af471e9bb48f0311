"""Solves Poisson's equation on a grid with PETSc, for a right side whose solution is known."""
import sys

import petsc4py

petsc4py.init(sys.argv)
from petsc4py import PETSc

SIDE = 8

matrix = PETSc.Mat().createAIJ(SIDE * SIDE, nnz=(5, 5))
known, right = matrix.createVecs()
for row in range(*matrix.getOwnershipRange()):
    y, x = divmod(row, SIDE)
    matrix[row, row] = 4
    for near_y, near_x in (y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1):
        if 0 <= near_y < SIDE and 0 <= near_x < SIDE:
            matrix[row, near_y * SIDE + near_x] = -1
    known[row] = row + 1
matrix.assemble()
known.assemble()
matrix.mult(known, right)

solver = PETSc.KSP().create()
solver.setOperators(matrix)
solver.setTolerances(rtol=1e-12)
solver.setFromOptions()
solution = known.duplicate()
solver.solve(right, solution)

error = (solution - known).norm(PETSc.NormType.INFINITY)
PETSc.Sys.Print(f"answer: sum {solution.sum():.5f}, error {error:.5f}")
PETSc.Sys.Print(f"answer: {solver.getIterationNumber()} iterations")
