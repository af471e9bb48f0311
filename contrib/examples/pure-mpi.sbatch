#!/bin/sh
# Runs one rank on each core. Neighbouring ranks share a socket, which suits a stencil code.
# Submit with: sbatch pure-mpi.sbatch ./app
#SBATCH --nodes=2 --ntasks-per-node=8 --ntasks-per-core=1
#SBATCH --lama-map=core --lama-mppr=1:c --lama-report

srun "$@"
