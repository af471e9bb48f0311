#!/bin/bash
# Runs a program for as many time slots as it needs: sbatch requeue.sbatch ./app ARGUMENTS
#SBATCH --nodes=2 --time=4:00:00
#SBATCH --signal=USR1@300 --requeue --open-mode=append

saved=saved.$SLURM_JOB_ID
options=(--ranks=16 --save-to="$saved")
[[ -e $saved/lama-checkpoint ]] && options+=(--restart="$saved")

srun --mpi=pmi2 lama-vrun "${options[@]}" "$@"
status=$?
((status == 75)) && scontrol requeue "$SLURM_JOB_ID"
exit $status
