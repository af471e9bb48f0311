#!/bin/sh
# Runs an MPI program with OpenMP. Each socket has one rank, with four threads and local memory.
# Submit with: sbatch hybrid.sbatch ./app
#SBATCH --nodes=2 --ntasks-per-node=2 --exclusive

export OMP_NUM_THREADS=4 OMP_PLACES=cores
srun --lama-map=scnh --lama-bind=4c --lama-smt=1 --lama-membind=local "$@"
