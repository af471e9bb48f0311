# Two nodes like LUMI-G's, whose GPUs Slurm hands out.
# shellcheck disable=SC2016 # variables in single quotes are for the job's shell
load cluster

setup_file() {
    export NODE=$BATS_FILE_TMPDIR/node.xml
    "$ROOT/contrib/describe-node" lumi-g >"$NODE"
    printf '[default]\nmppr = 1:c\n' >"$BATS_FILE_TMPDIR/site"
    cluster_start --node "$NODE" --nodes 2 --gpus 8 --site "$BATS_FILE_TMPDIR/site"
}

JOB='salloc -Q -N2 --exclusive --gpus-per-node=8'

# show WORD: a task for `placed`, with that in place of the CPUs.
show() {
    printf "sh -c 'echo \$SLURM_PROCID \$SLURMD_NODENAME %s'" "$1"
}

@test "one short request gives LUMI-G's masks, GPUs, NICs and threads" {
    local step="srun -n8 --lama-map=gpu --lama-smt=1 --lama-nic='hsi*' --lama-omp"
    local expected='n1:48-55/0/hsi0/8 n1:56-63/1/hsi0/8 n1:16-23/2/hsi1/8 n1:24-31/3/hsi1/8'
    expected+=' n1:0-7/4/hsi2/8 n1:8-15/5/hsi2/8 n1:32-39/6/hsi3/8 n1:40-47/7/hsi3/8'
    for job in '' 'salloc -Q -N1 --exclusive --gpus-per-node=8'; do
        equal "$(placed "$job $step $(show '$LAMA_CPUS/$ROCR_VISIBLE_DEVICES/$UCX_NET_DEVICES/$OMP_NUM_THREADS')")" "$expected"
    done
}

@test "on two nodes the map gpu is the plan's, however the job has asked for its GPUs" {
    for job in "$JOB" 'salloc -Q -N2 --exclusive --gpus=16' 'salloc -Q -N2 --exclusive --gres=gpu:8' ''; do
        equal "$(placed "$job srun -N2 -n19 --lama-map=gpu where")" "$(planned --node "$NODE" --nodes 2 -n 19 --map gpu)"
    done
}

@test "a step chooses only among the GPUs that Slurm gave it" {
    local task other
    task=$(show '$LAMA_CPUS/$LAMA_GPUS/$ROCR_VISIBLE_DEVICES/${CUDA_VISIBLE_DEVICES-none}')
    equal "$(placed "$JOB srun -n4 --gpus-per-node=2 --lama-map=gpu --lama-bind=h $task")" \
        'n1:48/0/0/none n1:56/1/1/none n2:48/0/0/none n2:56/1/1/none'

    other=$(as_user sbatch --parsable -w n1 -n1 --gpus=2 --wrap 'touch holding; sleep 60')
    eventually test -e "$FILES/home/holding"
    equal "$(placed "salloc -Q -w n1 -n126 --gpus=2 srun -n2 --lama-map=gpu --lama-bind=h $task")" \
        'n1:16/0/2/none n1:24/1/3/none'
    as_user scancel "$other"
}

@test "every rank has a GPU of its own, however few of the nodes' GPUs were asked for" {
    local task job mixed="$JOB srun -n4 --gres=gpu:2"
    task=$(show '$ROCR_VISIBLE_DEVICES')
    # Slurm 26.05 itself refuses --gres beside the job's --gpus-per-node.
    [[ $(user_script "$mixed true" 2>&1) != *'mutually exclusive'* ]] || mixed=${mixed/srun/env -u SLURM_GPUS_PER_NODE srun}
    for job in 'srun -n12 --gpus=12' 'salloc -Q -N2 --exclusive --gpus=8 srun -n8' 'srun -N2 -n8' \
        'salloc -Q -N2 --exclusive --gpus=7 srun -n7' 'salloc -Q -N2 --exclusive --gres=gpu:2 srun -n4' "$mixed"; do
        run -0 placed "$job --lama-map=gpu $task"
        equal "$job: $(tr ' ' '\n' <<<"$output" | sort | uniq -d)" "$job: "
        contains "$output" n1:0 n2:0
    done
}

@test "a stand-alone srun has Slurm's number of tasks, on whole nodes with their GPUs" {
    equal "$(placed srun -N2 --lama-map=gpu --lama-bind=h where)" 'n1:48 n2:48'
    equal "$(placed srun -N2 --lama-bind=numa --lama-map=node where)" 'n1:0-15,64-79 n2:0-15,64-79'
    equal "$(placed srun -n2 -c7 --lama-map=gpu --lama-smt=1 where)" 'n1:48-54 n1:56-62'
    for tasks in -n4 --gpus=2; do
        equal "$(placed srun $tasks --ntasks-per-gpu=2 --lama-map=gpu "$(show '$ROCR_VISIBLE_DEVICES')")" 'n1:0 n1:0 n1:1 n1:1'
    done
}

@test "lama exec takes no GPU in a job that has none" {
    cp "$NODE" "$FILES/home/node.xml"
    run -1 as_user srun -n1 env HWLOC_XMLFILE=node.xml lama exec --map gpu echo ran
    contains "$output" 'has none of the GPUs'
}

@test "gpu=nearest follows the CPUs, and keep-all hides nothing" {
    local step='srun -n4 --lama-map=nL3ch' task
    task=$(show '$LAMA_GPUS/$ROCR_VISIBLE_DEVICES')
    equal "$(placed "$JOB $step --lama-gpu=nearest $task")" 'n1:4/4 n2:4/4 n1:5/5 n2:5/5'
    equal "$(placed "$JOB $step -n1 -N1 --lama-gpu=nearest,keep-all $task")" 'n1:4/0,1,2,3,4,5,6,7'
    run -0 user_script "$JOB $step --lama-gpu=nearest --lama-nic=nearest --lama-report true"
    equal "$(count_lines "$output" 'MCW rank [23] .* GPU 5 NIC hsi2$')" 2
}

@test "Slurm's own choice of GPUs stands" {
    local task
    task=$(show '$LAMA_CPUS/${LAMA_GPUS-}/$ROCR_VISIBLE_DEVICES')
    equal "$(placed "$JOB srun -N1 -n2 --gpu-bind=map_gpu:7,6 --lama-gpu=nearest --lama-bind=h $task")" 'n1:0//7 n1:1//6'
    equal "$(placed "srun -N2 -n4 --gpus-per-task=2 --lama-map=gpu --lama-bind=h $(show '$LAMA_CPUS/$SLURM_STEP_GPUS')")" \
        'n1:48/0,1 n1:16/2,3 n2:48/0,1 n2:16/2,3'
}

@test "a device that is not there is refused, on one node and on two" {
    for nodes in 1 2; do
        run ! as_user srun -N$nodes -n$nodes --lama-gpu=nearest echo ran
        contains "$output" 'the step has none of the GPUs of n1' --gpus-per-node
        run ! as_user srun -N$nodes -n$nodes '--lama-nic=ib;*' echo ran
        contains "$output" '--lama-nic=ib;*: n1 has no such network device. Choose from: hsi0'
        lacks "$output" 'more cores'
        run ! as_user srun -N$nodes -n$nodes --lama-membind=hbm echo ran
        contains "$output" 'n1 has no high-bandwidth memory'
    done
}

@test "a step with devices does not take the node cache of one without" {
    run -0 user_script "$JOB sh -c 'srun -n2 --lama-map=node true && srun -n16 --lama-map=gpu printenv LAMA_GPUS'"
    equal "$(sort -u <<<"$output" | paste -sd '')" 01234567
}

@test "srun's own options, from the plan, give each task its GPU" {
    run -0 lama plan --node "$NODE" -n 4 --map l3cache --gpu nearest --format slurm
    equal "$(placed "$JOB srun $output $(show '$ROCR_VISIBLE_DEVICES')")" 'n1:4 n1:5 n1:2 n1:3'
}

@test "where Slurm does not hand out GPUs, a step has them all" {
    # shellcheck disable=SC2030,SC2031 # a second cluster, for this test alone
    (
        cluster_start --node "$NODE" --nodes 2
        trap cluster_stop EXIT
        equal "$(placed "srun -N2 -n16 --lama-map=gpu where")" "$(planned --node "$NODE" --nodes 2 --map gpu)"
        equal "$(placed "srun -n2 --lama-gpu=nearest $(show '$ROCR_VISIBLE_DEVICES')")" 'n1:4 n1:4'
    )
}

@test "a step that Slurm keeps to the cores beside its GPUs says so, or has them all" {
    # shellcheck disable=SC2030,SC2031 # a second cluster, for this test alone
    (
        "$ROOT/contrib/describe-node" 'pack:2 core:4 pu:1' Package:{0=gpu:01,1=gpu:02}:nvidia >"$BATS_TEST_TMPDIR/node.xml"
        cluster_start --node "$BATS_TEST_TMPDIR/node.xml" --nodes 2 --gpu 0-3 --gpu 4-7
        trap cluster_stop EXIT
        for nodes in 1 2; do
            run placed "salloc -Q -N$nodes --exclusive --gres=gpu:1 srun -n$((2 * nodes)) --lama-map=socket where"
            [[ $output == 'n1:0 n1:4'* ]] || contains "$output" "only those of the job's cores that are beside its GPUs"
        done
    )
}
