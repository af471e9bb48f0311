# Nodes of different shapes, with GPUs, where memory is a resource too.
# shellcheck disable=SC2016 # variables in single quotes are for the job's shell
load cluster

SHAPES=(--node 'pack:2 [numa] l3:2 core:2 pu:2(indexes=2*8:1*2)' --node 'pack:1 core:4 pu:1' --node 'pack:3 core:2 pu:2')
SHOW_GPUS='sh -c "echo \$SLURM_PROCID \$SLURMD_NODENAME \$CUDA_VISIBLE_DEVICES"'

setup_file() {
    cluster_start "${SHAPES[@]}" --gpus 2 --conf SelectTypeParameters=CR_Core_Memory --conf DefMemPerCPU=100
}

@test "each node's own topology decides its part" {
    for request in '-n18 --map=nsch' '-n25 --map=L3cnh --bind=1h' '-n9 --map=socket --bind=2c --order=s'; do
        # shellcheck disable=SC2086 # a request is several words
        equal "$(placed salloc -Q -N3 --exclusive srun ${request// --/ --lama-} where)" \
            "$(planned "${SHAPES[@]}" $request)"
    done
}

@test "stand-alone, nodes too small for an even share take what they can" {
    equal "$(placed srun -N3 -n18 --lama-map=nsch --lama-mppr=1:c where)" \
        "$(planned "${SHAPES[@]}" -n 18 --map nsch --mppr 1:c)"
}

@test "--mem-per-cpu and --mem work for the job and for the step" {
    local expected='n1 n2 n1 n2' nodes='s/:[^ ]*//g' request='-w n1,n2 -N2 -n4'
    equal "$(placed srun "$request" --mem-per-cpu=500 --lama-map=nch where | sed "$nodes")" "$expected"
    equal "$(placed srun "$request" --mem=4000 --exclusive --lama-map=nch where | sed "$nodes")" "$expected"
    equal "$(placed salloc -Q "$request" --ntasks-per-node=2 -c2 --mem-per-cpu=200 srun -c2 --lama-map=nch where |
        sed "$nodes")" "$expected"
    equal "$(placed salloc -Q "$request" --exclusive srun --mem-per-cpu=50 --lama-map=nch where | sed "$nodes")" "$expected"
}

@test "every task sees its node's GPUs under --gpus, --gres and --gpus-per-node" {
    local expected='n1:0,1 n2:0,1 n1:0,1 n2:0,1' request='-w n1,n2 -N2 -n4'
    for gpus in --gpus=4 --gres=gpu:2 --gpus-per-node=2; do
        equal "$(placed srun "$request" $gpus --lama-map=nch "$SHOW_GPUS")" "$expected"
        equal "$(placed srun "$request" $gpus --exclusive --mem-per-cpu=50 --lama-map=nch "$SHOW_GPUS")" "$expected"
        equal "$(placed salloc -Q "$request" $gpus --exclusive srun --lama-map=nch "$SHOW_GPUS")" "$expected"
    done
}

@test "a layout that leaves a node out asks for fewer GPUs" {
    equal "$(placed salloc -Q -N3 --gpus=6 --exclusive srun -n2 --lama-map=core "$SHOW_GPUS")" 'n1:0,1 n1:0,1'
}

@test "a node takes only as many ranks as its GPUs serve" {
    equal "$(placed srun -w n1,n2 -n4 --gpus-per-task=1 --exclusive --lama-map=core "$SHOW_GPUS")" \
        'n1:0 n1:1 n2:0 n2:1'
    equal "$(placed salloc -Q -w n1,n2 -n4 --gpus-per-task=1 --exclusive srun --lama-map=nch "$SHOW_GPUS")" \
        'n1:0 n2:0 n1:1 n2:1'
    equal "$(placed salloc -Q -w n1,n2 --gpus=4 --ntasks-per-gpu=2 --exclusive srun --lama-map=core "$SHOW_GPUS" |
        tr ' ' '\n' | sort | paste -sd ' ')" 'n1:0 n1:0 n1:1 n1:1 n2:0 n2:0 n2:1 n2:1'
}
