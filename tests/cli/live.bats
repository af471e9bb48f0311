# Discovery on a live node, where hwloc has no vendor's library. The node is made up, and has two
# packages of two cores.
load cli
load fake_root

# kfd_node NUMBER SIMD_COUNT LOCATION UNIQUE_ID
kfd_node() {
    put "sys/class/kfd/kfd/topology/nodes/$1/properties" "simd_count $2\nlocation_id $3\ndomain 0\nunique_id $4"
}

setup() {
    fake_root 2
}

# shown PATTERN [VARIABLE=VALUE]... lama exec ...
shown() {
    env "${@:2}" -- env | grep -E "^($1)" | sort | paste -sd ' '
}

@test "AMD's GPUs and their partitions are those of KFD, in its order" {
    pci_function 10 0 1200 1002 74a0
    pci_function 80 1 1200 1002 74a0
    equal "$(cpus --map gpu)" '0-1 2-3'
    kfd_node 0 0 0 0
    kfd_node 1 4 $((0x8000)) 161
    kfd_node 2 4 $((0x8001)) 162
    kfd_node 3 4 $((0x1000)) 177
    kfd_node 4 4 $((0x1001)) 178
    equal "$(cpus --map gpu)" '2 3 0 1'
    equal "$(ranks_have gpus --map gpu -n 2)" '0 2'
    equal "$(shown 'LAMA_CP|ROCR' ROCR_VISIBLE_DEVICES=GPU-00000000000000b2 lama exec --map gpu)" \
        'LAMA_CPUS=0-1 ROCR_VISIBLE_DEVICES=GPU-00000000000000b2'
}

@test "a GPU that KFD will not describe keeps its number" {
    pci_function 10 0 0380 1002 7408
    pci_function 80 1 0380 1002 7408
    kfd_node 0 4 $((0x8000)) 1
    kfd_node 1 4 $((0x1000)) 2
    chmod 0 root/sys/class/kfd/kfd/topology/nodes/0/properties
    local without_override=()
    ((EUID != 0)) || without_override=(setpriv '--bounding-set=-dac_override,-dac_read_search')
    run ! "${without_override[@]}" cat root/sys/class/kfd/kfd/topology/nodes/0/properties
    equal "$(shown LAMA_CP SLURM_STEP_GPUS=1 "${without_override[@]}" lama exec --map gpu)" LAMA_CPUS=0-1
}

@test "NVIDIA's driver makes a VGA card a GPU and names its UUID, and an NPU is none" {
    pci_function 00 0 1200 8086 ad1d
    pci_function 01 0 0300 1a03 2000
    pci_function 10 0 0302 10de 20b0
    ln -s ../../../bus/pci/drivers/nvidia "root/$(pci_function 80 1 0300 10de 2684)/driver"
    put proc/driver/nvidia/gpus/0000:80:00.0/information 'Model: \t\t RTX\nGPU UUID: \t GPU-8f3e0000-0000-0000-0000-000000000000'
    equal "$(cpus --map gpu)" '0-1 2-3'
    equal "$(shown 'LAMA_CP|CUDA_V' CUDA_VISIBLE_DEVICES=GPU-8f3e lama exec --map gpu)" 'CUDA_VISIBLE_DEVICES=GPU-8f3e LAMA_CPUS=2-3'
}

@test "a Slingshot NIC's cxi device is the kernel's, whatever its interface's number" {
    local folder
    folder=$(pci_function 10 0 0200 17db 0501)
    put "$folder/net/hsn0/address" 02:00:00:00:00:01
    put "$folder/cxi/cxi3/dev" 235:3
    mkdir -p root/sys/class/net
    ln -s "../../${folder#sys/}/net/hsn0" root/sys/class/net/
    equal "$(shown 'LAMA_N|FI_' lama exec --nic nearest)" 'FI_CXI_DEVICE_NAME=cxi3 LAMA_NICS=hsn0'
}

@test "of two NUMA nodes on a package, the ordinary one is that to which the kernel gives its CPUs" {
    put sys/devices/system/node/online 0-2
    numa_node 0 0 ''
    numa_node 1 3 0-1
    numa_node 2 c 2-3
    mkdir -p root/sys/devices/system/node/node0/access0/initiators/node1
    equal "$(ranks_have mems -n 2 --map socket --membind local)" '1 2'
    lstopo-no-graphics --of xml node.xml
    equal "$(unset HWLOC_FSROOT && ranks_have mems --node node.xml -n 2 --map socket --membind local)" '0 2'
}
