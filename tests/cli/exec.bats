# The variables that a task gets, through `lama exec` on a pretend node. tests/cluster has launchers.
# shellcheck disable=SC2154 # bats sets $stderr
load cli

SHAPE='pack:2 [numa] core:2 pu:2'

# task RANK/COUNT [VARIABLE=VALUE]... lama exec ...: prints its variables that match $SHOWN.
task() {
    env -i "PATH=$PATH" HWLOC_XMLFILE=node.xml {PMI_RANK,MPI_LOCALRANKID}="${1%/*}" {PMI_SIZE,MPI_LOCALNRANKS}="${1#*/}" \
        "${@:2}" -- env | grep -E "^(${SHOWN:-LAMA_GPUS|CUDA|ROCR|HIP|GPU|ZE})" | sort | paste -sd ' '
}

@test "each vendor's GPU is chosen by its own variable" {
    describe_node "$SHAPE" Package:{0=gpu:01,1=gpu:02}:nvidia
    equal "$(task 1/2 lama exec --map gpu)" 'CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=1 LAMA_GPUS=1'
    equal "$(task 1/2 lama exec --map gpu --gpu nearest,keep-all)" 'CUDA_DEVICE_ORDER=PCI_BUS_ID LAMA_GPUS=1'
    describe_node "$SHAPE" Package:{0=gpu:01,1=gpu:02}:amd
    equal "$(task 1/2 {CUDA,HIP}_VISIBLE_DEVICES=0,1 GPU_DEVICE_ORDINAL=0,1 lama exec --map gpu)" \
        'LAMA_GPUS=1 ROCR_VISIBLE_DEVICES=1'
    describe_node "$SHAPE" Package:{0=gpu:01,1=gpu:02}:intel
    equal "$(task 1/2 lama exec --map gpu)" \
        'LAMA_GPUS=1 ZE_AFFINITY_MASK=1 ZE_ENABLE_PCI_ID_DEVICE_ORDER=1 ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE'
}

@test "a GPU is one of the job's, and is named as the task sees it" {
    describe_node "$SHAPE" Core:{0=gpu:01,1=gpu:02,2=gpu:03,3=gpu:04}:nvidia
    SHOWN='LAMA|CUDA_V'
    for case in 1,3:3 0,1:1 GPU-aa,GPU-bb:GPU-bb; do
        equal "$(task 1/2 SLURM_STEP_GPUS=1,3 CUDA_VISIBLE_DEVICES=${case%:*} lama exec --map gpu)" \
            "CUDA_VISIBLE_DEVICES=${case#*:} LAMA_CPUS=6-7 LAMA_GPUS=1"
    done
    equal "$(task 0/2 CUDA_VISIBLE_DEVICES=3,2 lama exec --map gpu)" 'CUDA_VISIBLE_DEVICES=2 LAMA_CPUS=4-5 LAMA_GPUS=0'
    run -1 env HWLOC_XMLFILE=node.xml CUDA_VISIBLE_DEVICES= lama exec --gpu nearest true
    contains "$output" 'has none of the GPUs'
}

@test "an inherited list of GPUs is obeyed or refused, never passed over" {
    describe_node "$SHAPE" Core:{0=gpu:01,1=gpu:02,2=gpu:03,3=gpu:04}:amd
    SHOWN='LAMA|ROCR|HIP'
    equal "$(task 0/1 HIP_VISIBLE_DEVICES=2 lama exec --map gpu)" 'LAMA_CPUS=4-5 LAMA_GPUS=0 ROCR_VISIBLE_DEVICES=2'
    equal "$(task 0/2 ROCR_VISIBLE_DEVICES='3, 1' lama exec --map gpu --gpu nearest,keep-all)" \
        'LAMA_CPUS=2-3 LAMA_GPUS=1 ROCR_VISIBLE_DEVICES=3, 1'
    for list in 4 0-1 0.1 GPU-feed 1,1 0,,1; do
        run -1 env HWLOC_XMLFILE=node.xml ROCR_VISIBLE_DEVICES=$list lama exec --map gpu true
        contains "$output" "ROCR_VISIBLE_DEVICES=$list: " 'unset it'
    done
    run -1 env HWLOC_XMLFILE=node.xml SLURM_STEP_GPUS=3,4 lama exec --map gpu true
    contains "$output" 'Slurm counts more GPUs on this node than its PCI bus has'
}

@test "a MIG instance whose name has its GPU's lies at that GPU" {
    local instance=MIG-GPU-00000001-0000-0000-0000-000000000000
    cp "$BATS_TEST_DIRNAME/cases/topologies/model-mig.xml" node.xml
    SHOWN='LAMA_C|CUDA_V'
    equal "$(task 1/2 "CUDA_VISIBLE_DEVICES=$instance/1/0,$instance/2/0" lama exec --map gpu)" \
        "CUDA_VISIBLE_DEVICES=$instance/2/0 LAMA_CPUS=6-7"
}

@test "each network library gets the NIC by the name that it knows" {
    describe_node "$SHAPE" Core:{0=slingshot:01:hsn2,1=nic:02:ib1:mlx5_1,2=nic:03::hfi1_3,3=nic:04::rdmap16s27}
    SHOWN='FI_|MPICH|HFI|PSM'
    equal "$(task 1/4 MPICH_OFI_NUM_NICS=4 lama exec --nic 'hsn*')" \
        'FI_CXI_DEVICE_NAME=cxi2 MPICH_OFI_NIC_MAPPING=0:0-3 MPICH_OFI_NIC_POLICY=USER'
    equal "$(task 0/1 lama exec --nic ib1)" 'FI_VERBS_DEVICE_NAME=mlx5_1 FI_VERBS_IFACE=ib1 PSM3_NIC=mlx5_1'
    equal "$(task 0/1 FI_VERBS_IFACE=ib1 lama exec --nic 'hfi*')" \
        'FI_OPX_HFI_SELECT=3 FI_VERBS_DEVICE_NAME=hfi1_3 HFI_UNIT=3 PSM3_NIC=hfi1_3'
    contains "$(task 0/1 lama exec --nic 'rdmap*')" FI_EFA_IFACE=rdmap16s27
}

@test "UCX gets the network device, and NCCL too if that has verbs" {
    describe_node "$SHAPE" Package:{0=nic:01:hsi0,1=nic:02:hsi1:mlx5_1}
    SHOWN='LAMA_NICS|UCX|NCCL'
    equal "$(task 0/2 lama exec --map socket --nic 'hsi*')" 'LAMA_NICS=hsi0 UCX_NET_DEVICES=hsi0'
    equal "$(task 1/2 lama exec --map socket --nic 'hsi*')" 'LAMA_NICS=hsi1 NCCL_IB_HCA==mlx5_1:1 UCX_NET_DEVICES=mlx5_1:1'
    equal "$(task 0/1 LAMA_NICS=stale lama exec)" ''
}

@test "OpenMP gets a thread and a place for each CPU, and ranks that share CPUs divide them" {
    describe_node 'pack:2 core:2 pu:2(indexes=2*4:1*2)'
    SHOWN=OMP
    equal "$(task 1/2 lama exec --map socket --bind socket --omp)" 'OMP_NUM_THREADS=4 OMP_PLACES={2},{6},{3},{7} OMP_PROC_BIND=spread'
    equal "$(task 3/4 lama exec --map socket --bind socket --omp)" 'OMP_NUM_THREADS=2 OMP_PLACES={3},{7} OMP_PROC_BIND=spread'
    equal "$(task 0/1 lama exec --bind socket)" ''
    equal "$(task 0/1 lama exec --bind socket --omp lama exec --bind h --omp)" 'OMP_NUM_THREADS=1 OMP_PLACES={0} OMP_PROC_BIND=spread'
}

@test "OpenMP keeps what the user set, and one task warns of too many threads" {
    describe_node "$SHAPE"
    SHOWN=OMP
    run -0 --separate-stderr task 0/2 OMP_NUM_THREADS=2 OMP_PLACES=cores OMP_PROC_BIND=false lama exec --omp
    equal "$output$stderr" 'OMP_NUM_THREADS=2 OMP_PLACES=cores OMP_PROC_BIND=false'
    equal "$(task 0/2 KMP_AFFINITY=compact lama exec --omp)" OMP_NUM_THREADS=2
    run -0 --separate-stderr task 0/2 OMP_NUM_THREADS=2,2 lama exec --omp
    contains "$stderr" "warning: the threads of OMP_NUM_THREADS=2,2 outnumber a rank's 2 CPUs"
    run -0 --separate-stderr task 1/2 OMP_NUM_THREADS=3 lama exec --omp
    equal "$stderr" ''
}

@test "alone it binds for real, and passes on the arguments and the status" {
    local last
    last=$(cpus --map hwthread -n "$(nproc)")
    equal "$(lama exec --cpus "${last##* }" sed -n 's/^Cpus_allowed_list:\t//p' /proc/self/status)" "${last##* }"
    # shellcheck disable=SC2016 # for the inner shell
    run -7 lama exec sh -c 'echo "$1"; exit 7' - --map
    equal "$output" --map
    run -127 lama exec ./absent
    COMMAND='exec' refused 2 'the program is missing' --map socket
    COMMAND='exec' refused 2 'Try' --map xyz true
    MPI_LOCALNRANKS=2 COMMAND='exec' refused 1 'are incomplete' true
}

@test "several devices are lists in the variables that take one" {
    describe_node "$SHAPE" Package:0={gpu:0{1,2}:nvidia,nic:03:ib0:mlx5_0,nic:04:ib1:mlx5_1} Package:1=slingshot:{05:hsn0,06:hsn1}
    equal "$(task 0/1 lama exec --gpu all)" 'CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=0,1 LAMA_GPUS=0-1'
    SHOWN='LAMA_N|UCX|NCCL|FI_(VERBS_D|CXI)'
    equal "$(task 0/1 lama exec --nic nearest,2)" \
        'FI_VERBS_DEVICE_NAME=mlx5_0 LAMA_NICS=mlx5_0,mlx5_1 NCCL_IB_HCA==mlx5_0:1,mlx5_1:1 UCX_NET_DEVICES=mlx5_0:1,mlx5_1:1'
    equal "$(task 0/1 lama exec --nic 'hsn*,all')" 'FI_CXI_DEVICE_NAME=cxi0,cxi1 LAMA_NICS=hsn0,hsn1 UCX_NET_DEVICES=hsn0,hsn1'
}

@test "a task takes its own role's options, if the launcher says who its neighbours are" {
    describe_node "$SHAPE"
    SHOWN='LAMA_(CPUS|MEMS)|OMP_NUM'
    equal "$(task 1/2 lama exec --roles '1 bind=socket omp membind=local')" 'LAMA_CPUS=0-3 LAMA_MEMS=0 OMP_NUM_THREADS=4'
    equal "$(task 0/2 lama exec --roles '1 bind=socket omp membind=local')" LAMA_CPUS=4-5
    run -0 task 0/2 PMI_SIZE=4 lama exec --roles '1 bind=socket'
    contains "$output" 'does not say which other ranks are on this node'
    lacks "$output" LAMA_CPUS
}

@test "under torch all GPUs stay visible, and LOCAL_RANK is the place of the rank's own" {
    describe_node "$SHAPE" Package:{1=gpu:01,0=gpu:02}:nvidia
    SHOWN='(LOCAL_)?(RANK|WORLD)|MASTER|CUDA_V|LAMA_CPUS'
    equal "$(task 0/2 MASTER_PORT=7 CUDA_VISIBLE_DEVICES=0,1 lama exec --torch --map even --gpu nearest)" \
        'CUDA_VISIBLE_DEVICES=0,1 LAMA_CPUS=0-3 LOCAL_RANK=1 LOCAL_WORLD_SIZE=2 MASTER_ADDR=localhost MASTER_PORT=7 RANK=0 WORLD_SIZE=2'
    equal "$(task 1/2 MASTER_PORT=7 MASTER_ADDR=h lama exec --torch)" \
        'LOCAL_RANK=1 LOCAL_WORLD_SIZE=2 MASTER_ADDR=h MASTER_PORT=7 RANK=1 WORLD_SIZE=2'
    contains "$(task 0/2 PMI_SIZE=4 lama exec --torch 2>&1)" 'Set MASTER_ADDR'
}

@test "a worker of torchrun takes its place from torchrun's variables, inside any other launcher" {
    local worker=(RANK=2 WORLD_SIZE=4 LOCAL_RANK=0 LOCAL_WORLD_SIZE=2)
    describe_node "$SHAPE" Package:{1=gpu:01,0=gpu:02}:nvidia
    SHOWN='(LOCAL_)?RANK|CUDA_V|LAMA_CPUS'
    equal "$(task 0/1 "${worker[@]}" lama exec --map even --gpu nearest)" 'LAMA_CPUS=0-3 LOCAL_RANK=1 RANK=2'
    equal "$(task 1/4 "${worker[@]}" TORCHELASTIC_RUN_ID=x lama exec --map even --roles '2 bind=1c')" 'LAMA_CPUS=0-1 LOCAL_RANK=0 RANK=2'
    # A script's own variables do not make it torchrun.
    equal "$(task 1/4 "${worker[@]}" lama exec --map even)" 'LAMA_CPUS=2-3 LOCAL_RANK=0 RANK=2'
}
