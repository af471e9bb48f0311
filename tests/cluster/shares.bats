# The map even, parts, roles and torch under srun, on the nodes of the centre.
# shellcheck disable=SC2016 # variables in single quotes are for the job's shell
load cluster
load ../centre/centre

setup_file() {
    centre_describe "$BATS_FILE_TMPDIR"
    printf '%s\n' '[preset coupled]' 'map = even' 'roles = 0 map=core ; 3 map=core bind=2c' >>"$BATS_FILE_TMPDIR/site"
    cluster_start --node "$BATS_FILE_TMPDIR/node.xml" "${CENTRE_OPTIONS[@]}"
    install "$ROOT/tests/cluster/programs/all_reduce.py" "$FILES/bin/"
}

JOB='salloc -Q -N2 --exclusive --gres=gpu:4'
NODE_JOB='salloc -Q -w n1 --exclusive --gres=gpu:4'

# shown VALUE: a task for `placed` that shows this in place of its CPUs.
shown() {
    echo "sh -c 'echo \$SLURM_PROCID \$SLURMD_NODENAME $1'"
}

@test "a stand-alone srun shares whole nodes, with all their GPUs" {
    equal "$(placed "srun -N2 -n3 --lama-map=even --lama-gpu=all $(shown '$LAMA_CPUS/$CUDA_VISIBLE_DEVICES')")" \
        'n1:0-7/2,3 n1:8-15/0,1 n2:0-15/0,1,2,3'
    equal "$(placed srun -w n1 -n2 -c4 --lama-map=even --lama-spare=1:s where)" 'n1:2-5 n1:10-13'
}

@test "as a default, even serves a node's only task, three ranks, a full node and a job without GPUs" {
    local task
    task=$(shown '$LAMA_CPUS/$OMP_NUM_THREADS/$LAMA_GPUS')
    equal "$(placed "$NODE_JOB -p even srun -n1 $task" 2>&1)" n1:0-15/16/0-3
    equal "$(placed "salloc -Q -w n1 --exclusive -p even srun -n3 $task" 2>&1)" 'n1:0-3/4/ n1:4-7/4/ n1:8-15/8/'
    equal "$(placed "$NODE_JOB -p even srun -Q -n2 --lama-map=gpu $task")" 'n1:8-11/4/0 n1:12-15/4/1'
    equal "$(placed "srun -w n1 -p even -n16 $task" 2>&1)" "$(echo n1:{0..15}/1/)"
}

@test "four parts run at once, each with its own CPUs, memory, GPU and NIC" {
    # No run ends before all four have started.
    cat >"$FILES/home/member" <<'END'
touch "started-$1"
until [ -e started-0 ] && [ -e started-1 ] && [ -e started-2 ] && [ -e started-3 ]; do sleep 0.05; done
echo "$1 $LAMA_CPUS/$LAMA_MEMS/$CUDA_VISIBLE_DEVICES/$LAMA_NICS"
END
    for job in "$NODE_JOB" "$JOB --mem=200"; do
        rm -f "$FILES"/home/started-?
        equal "$(user_script "$job bash -c 'for i in 0 1 2 3; do srun -Q -N1 -n1 --lama-part=\$i/4 --lama-map=gpu \
            --lama-nic=nearest --lama-membind=local sh member \$i & done; wait'" | sort | paste -sd ' ')" \
            '0 0-3/0/2/hsn0 1 4-7/0/3/hsn1 2 8-11/1/0/hsn2 3 12-15/1/1/hsn3'
    done
}

@test "a part that asks for only some of the job's GPUs is refused, and its advice works" {
    run -1 user_script "$NODE_JOB srun -n1 --gpus=1 --lama-part=3/4 --lama-map=gpu true"
    contains "$output" 'asks for only 1' --gpus-per-node=4
    equal "$(placed "$NODE_JOB srun -n1 --gpus-per-node=4 --lama-part=3/4 --lama-gpu=nearest $(shown '$LAMA_GPUS')")" n1:1
}

@test "a part never shares CPUs or GPUs with the others in silence" {
    for option in --exact --exclusive '-m block -c2' --gpus-per-task=1; do
        run -1 user_script "$NODE_JOB srun -n4 $option --lama-part=1/2 true"
        contains "$output" '--lama-part divides'
    done
    contains "$(user_script "$NODE_JOB srun -n1 --lama-part=1/4 true" 2>&1)" "sees the other parts' GPUs"
    equal "$(placed "$NODE_JOB srun -n1 --gpu-bind=closest --lama-part=1/4 $(shown '$CUDA_VISIBLE_DEVICES')")" n1:3
}

@test "roles are placed alike from srun, #SBATCH, a preset, --multi-prog and lama exec" {
    local roles="'0 map=core; 3 map=core bind=2c'" expected='n1:0-1 n1:6-15 n2:0-15 n1:2-5'
    printf '0,3 where\n1-2 env where\n' >"$FILES/home/programs"
    printf 'n%s\n' 1 1 2 1 >"$FILES/home/hosts"
    equal "$(placed "srun -N2 -n4 --lama-map=even --lama-roles=$roles where")" "$expected"
    equal "$(placed "$JOB srun --lama=coupled --multi-prog programs")" "$expected"
    equal "$(batch "#SBATCH -N2 -n4 --exclusive --lama-map=even --lama-roles=$roles"$'\nsrun where' | in_rank_order)" "$expected"
    equal "$(placed "$JOB srun -n4 -m arbitrary -w ./hosts env HWLOC_SYNTHETIC='pack:2 core:4 pu:2' lama exec --map even --roles $roles where")" "$expected"
}

@test "GPUs that the job holds and nobody has asked for stop all components before they start" {
    run -1 user_script 'salloc -Q -N2 --exclusive srun -n1 --lama-map=socket touch started : -n1 --lama-gpu=nearest true'
    contains "$output" 'component 1: --lama-gpu=nearest: the step has none of the GPUs'
    [[ ! -e $FILES/home/started ]]
}

@test "--ntasks-per-node holds for all roles together" {
    equal "$(placed "$JOB srun --ntasks-per-node=2 --lama-roles='3 bind=2c' where")" 'n1:4-5 n2:0-1 n2:2-3 n1:0-3'
}

@test "torch alone leaves Slurm's binding, and names the host of rank 0" {
    printf 'n%s\n' 2 1 1 >"$FILES/home/hosts"
    equal "$(placed "$JOB srun -n3 -m arbitrary -w ./hosts --lama-torch \
        $(shown '${LAMA_CPUS-}/$RANK/$WORLD_SIZE/$LOCAL_RANK/$LOCAL_WORLD_SIZE/$MASTER_ADDR')")" 'n2:/0/3/0/1/n2 n1:/1/3/0/2/n2 n1:/2/3/1/2/n2'
    equal "$(placed "MASTER_ADDR=n1-ib MASTER_PORT=7 RANK=9 srun -w n1 --lama-torch $(shown '$RANK/$MASTER_ADDR/$MASTER_PORT')")" n1:0/n1-ib/7
}

@test "steps and jobs have ports of their own, even when one is started from another" {
    local step='srun --overlap -n1 --lama-torch' port='printenv MASTER_PORT'
    run -0 user_script "for i in 1 2; do $NODE_JOB sh -c '$step $port; $step sh -c \"$port; $step $port\"'; done"
    equal "$(grep -xE '[12][0-9]{4}' <<<"$output" | sort -u | wc -l)" 6
}

@test "LOCAL_RANK is the place of the rank's GPU among those that it sees" {
    local task
    task=$(shown '$LOCAL_RANK/$CUDA_VISIBLE_DEVICES')
    equal "$(placed "$NODE_JOB srun -n4 --lama-torch --lama-map=even --lama-gpu=nearest $task")" "$(echo n1:{2,3,0,1}/0,1,2,3)"
    equal "$(placed "$NODE_JOB srun -n4 --lama-torch --lama-map=even --gpu-bind=closest $task")" "$(echo n1:{2,3,0,1}/0,1,2,3)"
    equal "$(placed "$NODE_JOB srun -n2 --lama-torch --gpu-bind=map_gpu:3,1 --lama-map=gpu $task")" 'n1:0/3 n1:0/1'
    equal "$(placed "$NODE_JOB srun -n2 --lama-torch --gpu-bind=map_gpu:3,1 $task")" 'n1:0/3 n1:0/1'
}

# bats test_tags=slow
@test "PyTorch sums over gloo on two nodes: under srun, under lama exec, and under torchrun" {
    # Under Python 3.11, torchrun 1.13 fails unless it is to redirect some output.
    local torchrun="/usr/bin/python3 -m torch.distributed.run --nnodes=2 --nproc_per_node=2 --node_rank=\$RANK \
        --master_addr=\$MASTER_ADDR --master_port=\$MASTER_PORT -r 1 -t 1 --no_python"
    local exec="env HWLOC_SYNTHETIC=\"pack:2 core:4 pu:2\" lama exec --map even"
    /usr/bin/python3 -c 'import torch' || need python3-torch
    export PATIENCE=240
    equal "$(placed "$JOB srun -n4 --lama-torch --lama-map=node all_reduce.py")" 'n1:0-1=10 n2:0-1=10 n1:8-9=10 n2:8-9=10'
    equal "$(placed "$JOB srun -n4 -m cyclic $exec --torch all_reduce.py")" 'n1:0-7=10 n2:0-7=10 n1:8-15=10 n2:8-15=10'
    equal "$(placed "$JOB srun -n2 -m cyclic --lama-torch sh -c '$torchrun $exec all_reduce.py' | sed -n 's/^\[default.\]://p'")" \
        'n1:0-7=10 n1:8-15=10 n2:0-7=10 n2:8-15=10'
}
