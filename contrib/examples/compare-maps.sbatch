#!/bin/sh
# Runs a program on half the cores under three maps, to see which is fastest.
# Submit with: sbatch compare-maps.sbatch ./app
#SBATCH --nodes=2 --exclusive

for map in core socket node; do
    echo "map: $map"
    srun --ntasks=8 --lama-map=$map --lama-mppr=2:s "$@"
done
