# Steps with several components, in an ordinary job, in a heterogeneous one, and on their own.
# shellcheck disable=SC2016 # variables in single quotes are for the job's shell
load cluster

# Only the backfill scheduler starts heterogeneous jobs.
setup_file() {
    cluster_start --node 'pack:2 core:4 pu:2' --nodes 3 --conf SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,bf_interval=1
}

# The backfill scheduler leaves its mark on the nodes.
all_nodes_are_idle() {
    ! as_root sinfo --noheader --format=%T | grep -qvE '^(idle|planned)$'
}

JOB='salloc -Q -N3 --exclusive'
HET_JOB='salloc -Q -N2 --exclusive : -N1 --exclusive'
TORCH="sh -c 'echo \$RANK \$SLURMD_NODENAME \$LOCAL_RANK/\$WORLD_SIZE/\$MASTER_ADDR'"

# each_placed JOB STEP...: runs the steps in one job, and prints a line for each.
each_placed() {
    local line
    printf '%s | paste -sd ,\n' "${@:2}" >"$FILES/home/steps"
    user_script "$1 bash -eo pipefail steps" | while read -r line; do
        tr , '\n' <<<"$line" | in_rank_order
        echo
    done
}

@test "each component has its own options, and its own map chooses among its nodes" {
    for way in "$JOB srun" "$HET_JOB srun" 'srun -Q'; do
        equal "$(placed "$way -N2 -n4 --lama-map=node where : -N1 -n2 --lama-bind=2c where")" \
            'n1:0-1 n2:0-1 n1:8-9 n2:8-9 n3:0-3 n3:4-7'
    done
}

@test "a component without options is left to Slurm, and takes no other's node" {
    equal "$(each_placed "$JOB" 'srun -n2 --lama-map=socket : -n1 where' 'srun -n1 where : -w n1 -n2 --lama-map=even where')" \
        $'n1:0-1 n1:8-9 n2:unbound\nn2:unbound n1:0-7 n1:8-15'
    equal "$(user_script "$JOB srun -n1 --lama-map=even env : -n1 env" | grep -E 'LAMA|OVERCOMMIT')" LAMA_CPUS=0-15
}

@test "--het-group chooses the components, in any order" {
    equal "$(each_placed "$HET_JOB" 'srun -n2 --lama-map=even where' 'srun --het-group=1 -n2 --lama-map=even where' \
        'srun --het-group=0,1 -n2 --lama-map=even where' \
        'srun --het-group=1 -n1 --lama-bind=2c where : --het-group=0 -n2 --lama-map=node where')" \
        $'n1:0-15 n2:0-15\nn3:0-7 n3:8-15\nn1:0-15 n2:0-15 n3:0-7 n3:8-15\nn1:0-1 n2:0-1 n3:0-3'
}

@test "roles count a component's own ranks, and the report and torch those of the whole step" {
    run -0 user_script "$JOB srun -n1 true : -n2 --lama-roles='1 bind=socket' --lama-report true"
    contains "$output" '[n2] MCW rank 2 bound to socket 0[core 0' '[n2] MCW rank 1 bound to socket 1[core 4'
    equal "$(placed "$JOB srun -w n3 -n2 --lama-torch $TORCH : -n1 --lama-torch $TORCH")" 'n3:0/3/n3 n3:1/3/n3 n1:0/3/n3'
    equal "$(placed "$HET_JOB srun -n2 --lama-torch $TORCH : -n1 --lama-torch $TORCH")" 'n1:0/3/n1 n2:0/3/n1 n3:0/3/n1'
}

@test "the options of a job's components stay apart, in sbatch and in salloc" {
    local step='srun -n2 where : -n2 where : -n1 where' expected='n1:0-1 n1:8-9 n2:0-7 n2:8-15 n3:unbound'
    local script=$'#SBATCH -N1 --exclusive --lama-map=socket --lama-mppr=1:c\n#SBATCH hetjob\n'
    script+=$'#SBATCH -N1 --exclusive --lama-map=even\n#SBATCH hetjob\n#SBATCH -N1\n'$step
    printf '#!/bin/sh\n%s\n' "$script" >"$FILES/home/job"
    as_user sbatch -Q --output=job.out job
    eventually queue_is_empty
    equal "$(in_rank_order <"$FILES/home/job.out")" "$expected"
    equal "$(placed "salloc -Q -N1 --exclusive --lama-map=socket --lama-mppr=1:c : -N1 --exclusive --lama-map=even : -N1 $step")" "$expected"
    run -1 user_script 'cat job | sbatch'
    contains "$output" 'Give it the path of a file'
}
