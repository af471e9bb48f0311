# The centre of tests/centre, on nodes that pretend their shape. tests/guest has it on real ones.
# shellcheck disable=SC2016 # variables in single quotes are for the job's shell
load cluster
load ../centre/centre

setup_file() {
    centre_describe "$BATS_FILE_TMPDIR"
    cluster_start --node "$BATS_FILE_TMPDIR/node.xml" "${CENTRE_OPTIONS[@]}"
    install "$CENTRE/observe" "$FILES/bin/"
}

JOB='salloc -Q -N2 --exclusive --gres=gpu:4'
GPU="sh -c 'echo \$SLURM_PROCID \$SLURMD_NODENAME \$LAMA_CPUS/\$CUDA_VISIBLE_DEVICES'"

# run_series COUNT
run_series() {
    need python3
    centre_steps pretend "$1" >"$FILES/home/steps"
    PATIENCE=$((60 + 5 * ${LAMA_TRIALS:-$1})) as_user sh steps >"$BATS_TEST_TMPDIR/log"
    centre_judge pretend "$BATS_FILE_TMPDIR/node.xml" "$BATS_TEST_TMPDIR/log"
}

@test "every step of a seeded series is right, or refused for a true reason" {
    run_series 25
}

# bats test_tags=slow
@test "so is every step of a long series" {
    LAMA_SEED=${LAMA_SEED:-2} run_series 300
}

@test "the judge of the series sees a wrong host, CPU, memory or GPU" {
    LAMA_TRIALS=0 run_series 0
    for fault in '/rank=3 /s/host=n./host=n1/' 's/cpus=4-5 /cpus=6-7 /' 's/mems=1/mems=0/' 's/visible=3/visible=0/' '/^task rank=5/d'; do
        sed "$fault" "$BATS_TEST_TMPDIR/log" >"$BATS_TEST_TMPDIR/faulty"
        run -1 centre_judge pretend "$BATS_FILE_TMPDIR/node.xml" "$BATS_TEST_TMPDIR/faulty"
        contains "$output" WRONG
    done
}

@test "a GPU that is asked to be near is near the CPUs that the task ends up on" {
    local step='srun -N1 -n4 --gpus-per-node=4 --lama-map=socket'
    for way in "$JOB $step" "$JOB $step -m block" "$step --exclusive -w n1"; do
        equal "$(placed "$way -w n1 --gpu-bind=closest $GPU")" 'n1:0-1/2,3 n1:8-9/0,1 n1:2-3/2,3 n1:10-11/0,1'
    done
    equal "$(placed "$JOB $step -w n1 --accel-bind=g $GPU")" 'n1:0-1/2,3 n1:8-9/0,1 n1:2-3/2,3 n1:10-11/0,1'
    equal "$(placed "$JOB $step -w n1 --gpu-bind=single:1 $GPU")" 'n1:0-1/2 n1:8-9/0 n1:2-3/3 n1:10-11/1'
    equal "$(placed "$JOB -p sited srun -N1 -w n1 -n2 --gpu-bind=single:1 $GPU")" 'n1:0-1/2 n1:8-9/0'
}

@test "a GPU that is named stands: the map gpu goes to it, and another map says if it is far" {
    equal "$(placed "$JOB srun -N1 -w n1 -n4 --gpu-bind=map_gpu:2,3,0,1 --lama-map=gpu $GPU")" \
        'n1:0-3/2 n1:4-7/3 n1:8-11/0 n1:12-15/1'
    equal "$(placed "$JOB srun -N1 -w n1 -n2 --gpus-per-task=2 --lama-map=gpu $GPU")" 'n1:8-15/0,1 n1:0-7/2,3'
    run -0 placed "$JOB srun -N1 -w n1 -n2 --gpu-bind=map_gpu:2,3 --lama-map=socket $GPU"
    contains "$output" 'n1:0-1/2 n1:8-9/3' "Slurm's options give rank 1 a GPU that is far from its CPUs"
}

@test "under the map gpu, a task keeps all the GPUs that it asked for, and a list spreads the ranks" {
    equal "$(placed "$JOB srun -N1 -w n1 -n2 --gpus-per-task=2 --gpu-bind=closest --lama-map=gpu $GPU")" 'n1:8-15/0,1 n1:0-7/2,3'
    equal "$(placed "$JOB srun -n4 --gpu-bind=map_gpu:3,0 --lama-map=gpu $GPU")" 'n1:0-7/3 n1:8-15/0 n2:0-7/3 n2:8-15/0'
}

@test "--mem-bind=local is near the CPUs that the task ends up on" {
    equal "$(user_script "$JOB srun -l -N1 -n2 --mem-bind=local --lama-map=socket printenv LAMA_MEMS" | sort)" $'0: 0\n1: 1'
}

@test "idle GPUs are told of once" {
    run -0 user_script "$JOB srun -n3 --lama-map=gpu true"
    equal "$output" "lama: warning: 5 of the step's 8 GPUs are idle. Ask for fewer GPUs, or for more ranks"
    run -0 user_script "$JOB srun -n4 --lama-map=ncsh --lama-gpu=nearest true"
    equal "${#lines[@]}" 1
    contains "$output" "2 of the step's 4 GPUs on this node are idle" --lama-map=gpu
    equal "$(user_script "$JOB srun -n8 --lama-map=gpu true" 2>&1)" ''
}

@test "the ranks are on the plan's nodes, in whatever order the switches list them" {
    for map in core gpu; do
        equal "$(placed "$JOB srun -n16 --lama-map=$map where")" "$(planned --node "$BATS_FILE_TMPDIR/node.xml" --nodes 2 -n 16 --map $map)"
    done
}

@test "a node refuses the ranks that were planned for another" {
    local variables
    need strace
    for map in core gpu; do
        mapfile -t variables < <(user_script "$JOB strace -qq -v -s 999 -e execve srun -n16 --lama-map=$map true" 2>&1 |
            grep -oP 'SLURM_LAMA_(TICKET|DIGESTS|ROLE)=[^"]*')
        printf 'n%s\n' 1{,,,,,,,} 2{,,,,,,,} >"$FILES/home/hosts"
        user_script "$JOB env ${variables[*]@Q} srun -n16 -m arbitrary -w ./hosts true"
        printf 'n%s\n' 2{,,,,,,,} 1{,,,,,,,} >"$FILES/home/hosts"
        run ! user_script "$JOB env ${variables[*]@Q} srun -n16 -m arbitrary -w ./hosts true"
        contains "$output" 'not the one that srun planned'
    done
}

@test "the default steps aside for a node's only task without -c" {
    equal "$(placed "$JOB -p sited srun --ntasks-per-node=1 where" | tr ' ' '\n' | sort | paste -sd ' ')" 'n1:unbound n2:unbound'
    equal "$(placed "$JOB -p sited srun -n3 -m cyclic where")" 'n1:0-1 n2:unbound n1:8-9'
    equal "$(placed "$JOB -p sited srun -n2 -c4 -m cyclic where")" 'n1:0-3 n2:0-3'
}

@test "a stand-alone srun asks for cores on every socket that its map goes round" {
    equal "$(placed srun -N2 -n4 --lama-map=socket where)" 'n1:0-1 n1:8-9 n2:0-1 n2:8-9'
    for map in socket numa; do
        equal "$(placed srun -w n1 -n2 --lama-map=$map where)" 'n1:0-1 n1:8-9'
    done
    as_user srun -n4 --gpus=1 --gres-flags=enforce-binding --lama-map=socket true
}

@test "a stand-alone rankfile's localhost is never a node that it also names" {
    for name in n1 n2; do
        printf 'rank 0=localhost slot=0\nrank 1=%s slot=0\n' $name >"$FILES/home/ranks"
        equal "$(placed srun --lama-rankfile=ranks where)" "$(tr 12 21 <<<$name):0-1 $name:0-1"
    done
    run -1 as_user srun -N1 --lama-rankfile=ranks where
    contains "$output" 'no node for localhost or +n0 beside those that the file names'
    printf 'rank 0=+n1 slot=0\nrank 1=n2 slot=1\n' >"$FILES/home/ranks"
    equal "$(placed srun -w n1,n2 --lama-rankfile=ranks where)" 'n2:0-1 n2:2-3'
}

@test "a rankfile's host may be a node's address" {
    printf 'rank 0=10.77.1.3 slot=1\nrank 1=10.77.1.2 slot=2\n' >"$FILES/home/ranks"
    for job in '' "$JOB"; do
        equal "$(placed "$job srun --lama-rankfile=ranks where")" 'n2:2-3 n1:4-5'
    done
}

@test "a grid permutes the ranks over the places that Slurm chooses" {
    local places
    for way in "$JOB srun -m block:block" "$JOB srun -m cyclic" "$JOB srun --exact -c2" 'srun --exclusive -m block:block'; do
        places=$(placed "$way -N2 -n16 --lama-map=core where" | tr ' ' '\n' | sort)
        run -0 placed "$way -N2 -n16 --lama-map=core --lama-grid=2x8 where"
        equal "$(tr ' ' '\n' <<<"$output" | sort)" "$places"
        # Two rows of eight are cut across, and not apart: each node has half of both.
        [[ $(sed 's/:[^ ]*//g; s/ //g' <<<"$output") =~ ^((n1){4}(n2){4}){2}$|^((n2){4}(n1){4}){2}$ ]] || fail "$way: $output"
    done
}

@test "a --cpu-bind that a map overrides is told of" {
    run -0 user_script "$JOB srun -n2 --cpu-bind=cores --lama-map=node true"
    contains "$output" '--cpu-bind=cores has no effect'
    lacks "$(user_script "SLURM_CPU_BIND=cores $JOB srun -n2 --lama-map=node true" 2>&1)" lama:
}
