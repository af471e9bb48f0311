# Which GPU, network device and memory each rank gets. Cores are numbered as their only threads.
load cli

SHAPE='pack:2 [numa] l3:2 core:4 pu:1'

gpus() { ranks_have gpus --node node.xml "$@"; }
nics() { ranks_have nics --node node.xml "$@"; }

@test "GPUs are numbered along the bus, and a VGA card counts only with a compute driver" {
    describe_node "$SHAPE" L3Cache:{0=gpu:90:amd,1=vga:05:other,2=vga:20:nvidia:cuda0,3=gpu:10:nvidia}
    equal "$(cpus --node node.xml --map gpu)" '12-15 8-11 0-3'
    equal "$(gpus --map gpu)" '0 1 2'
}

@test "another vendor's GPU counts only on a node without NVIDIA's or AMD's" {
    describe_node "$SHAPE" L3Cache:{0=gpu:01:intel,1=gpu:02:other,3=gpu:03:amd}
    equal "$(cpus --node node.xml --map gpu)" 12-15
    describe_node "$SHAPE" L3Cache:{0=gpu:01:intel,1=gpu:02:other}
    equal "$(cpus --node node.xml --map gpu)" '0-3 4-7'
}

@test "ranks are dealt to the whole GPUs of all nodes before their partitions" {
    cp "$BATS_TEST_DIRNAME/cases/topologies/model-mi300a-tpx.xml" node.xml
    equal "$(ranks_have node --node node.xml --nodes 2 -n 8 --map gpu)" '0 0 0 0 1 1 1 1'
    equal "$(gpus -n 6 --map gpu)" '0 1 3 4 6 9'
    equal "$(gpus -n 14 --map gpu)" '0 0 1 2 3 3 4 5 6 7 8 9 10 11'
}

@test "a width beyond a GPU's own cores takes its run of the object around them, own cores first" {
    describe_node "$SHAPE" L3Cache:{1=gpu:01,2=gpu:02}:amd
    equal "$(cpus --node node.xml --map gpu --bind 6c)" '0-1,4-7 8-13'
    equal "$(cpus --node node.xml --map gpu --bind 3c -n 4)" '4-6 0-1,7 8-10 11-13'
    describe_node "$SHAPE" L3Cache:{0=gpu:01,1=gpu:02}:amd
    refused 1 'narrower binding' --node node.xml --map gpu --bind 6c -n 2
}

@test "shares keep within NUMA domains only if that gives enough of them" {
    describe_node 'pack:2 [numa] core:5 pu:1' Machine:0=gpu:{01,02,03}:amd
    equal "$(cpus --node node.xml --map gpu -n 4)" '0-1 2-3 5-6 7-8'
    equal "$(cpus --node node.xml --map gpu -n 3)" '0-2 3-5 6-8'
}

@test "a NIC whose ports are down is never offered, not even by name" {
    cp "$BATS_TEST_DIRNAME/cases/topologies/model-down-port.xml" node.xml
    equal "$(nics -n 2 --nic 'ib*')" 'ib0 ib0'
    refused 1 'no such network device with a port that is up. Choose from: ib0, mlx5_0, ib3, mlx5_3' --node node.xml --nic mlx5_1
}

@test "nic=nearest prefers Slingshot to Ethernet, whatever its interfaces are called" {
    for name in hsn hsi; do
        describe_node "$SHAPE" Package:{0=nic:01:eth0,0=slingshot:02:${name}0,1=slingshot:03:${name}1}
        equal "$(nics -n 4 --map socket --nic nearest)" "${name}0 ${name}1 ${name}0 ${name}1"
    done
}

@test "a rank takes the least used of its nearest GPUs" {
    describe_node "$SHAPE" Package:0=gpu:{01,02}:amd L3Cache:3=gpu:03:amd
    equal "$(gpus -n 8 --map l3cache --gpu nearest)" '0 1 2 2 0 1 2 2'
    equal "$(gpus -n 3 --gpu nearest --bind none)" '0 1 2'
    equal "$(gpus -n 4 --nodes 2 --map node --mppr 1:L3 --gpu nearest)" '0 0 2 2'
}

@test "devices above and within a rank's CPUs tie, and others lose by the size of what joins them" {
    describe_node "$SHAPE" Machine:0=gpu:01:amd Core:1=gpu:02:amd L3Cache:1=gpu:03:amd
    equal "$(gpus -n 3 --cpus 0-3 --bind l3cache --gpu nearest)" '0 1 0'
    describe_node "$SHAPE" L3Cache:{2=gpu:01:amd,1=gpu:02:amd} Core:3=gpu:03:amd
    equal "$(gpus -n 2 --gpu nearest)" '2 2'
}

@test "devices go in the order of the ranks, after sequential has numbered them" {
    describe_node "$SHAPE" Machine:0=gpu:{01,02}:amd
    equal "$(gpus -n 4 --map socket --order sequential --gpu nearest)" '0 1 0 1'
}

@test "map=gpu makes equal blocks over all nodes, the first GPUs taking one more" {
    describe_node "$SHAPE" Package:{0=gpu:01:amd,1=gpu:02:amd}
    equal "$(ranks_have node --node node.xml --nodes 2 -n 7 --map gpu)" '0 0 0 0 1 1 1'
    equal "$(gpus --nodes 2 -n 7 --map gpu)" '0 0 1 1 0 0 1'
    equal "$(cpus --node node.xml --nodes 2 -n 7 --map gpu --order s)" '0-3 4-7 8-11 12-15 0-3 4-7 8-15'
    equal "$(ranks_have node --node pu:4 --node node.xml --map gpu)" '1 1'
}

@test "with K:n, nodes take K ranks each, and no other limit is allowed" {
    describe_node "$SHAPE" Package:{0=gpu:01:amd,1=gpu:02:amd}
    equal "$(ranks_have node --node node.xml --nodes 3 -n 5 --map gpu --mppr 3:n)" '0 0 0 1 1'
    equal "$(gpus --nodes 3 -n 5 --map gpu --mppr 3:n)" '0 0 1 0 1'
    equal "$(gpus --nodes 3 --map gpu --mppr 1:n)" '0 0 0'
    refused 1 '--mppr=3:n allows 6' --node node.xml --nodes 2 -n 7 --map gpu --mppr 3:n
    equal "$(gpus -n 4 --map gpu --mppr 3:n --oversubscribe)" '0 0 1 1'
    refused 2 'Leave 1:c out' --node node.xml --map gpu --mppr 3:n,1:c
}

@test "ranks that share cores divide them equally, or take the width of their binding" {
    describe_node "$SHAPE" Package:1=gpu:{01,02,03}:amd
    equal "$(cpus --node node.xml --map gpu)" '8-9 10-11 12-13'
    equal "$(cpus --node node.xml --map gpu -n 2)" '8-11 12-15'
    equal "$(cpus --node node.xml --map gpu --bind c --allowed 0-7,9-15)" '9 10 11'
    equal "$(cpus --node node.xml --map gpu --bind l3cache -n 2)" '8-11 12-15'
    equal "$(cpus --node node.xml --map gpu --bind socket)" '8-15 8-15 8-15'
}

@test "a GPU whose own cores are not allowed takes the next nearest, but not another's last" {
    describe_node "$SHAPE" L3Cache:{0=gpu:01:amd,1=gpu:02:amd}
    equal "$(cpus --node node.xml --map gpu --allowed 4-15)" '4-5 6-7'
    describe_node "$SHAPE" Package:0=gpu:01:amd L3Cache:0=gpu:02:amd
    equal "$(cpus --node node.xml --map gpu)" '4-7 0-3'
}

@test "too few cores or no GPU is an error, even with --oversubscribe" {
    describe_node "$SHAPE" L3Cache:0=gpu:01:amd
    refused 1 '5 ranks of 1 core cannot share the 4 that are nearest to GPU 0 of node0' \
        --node node.xml --map gpu -n 5 --oversubscribe
    refused 1 'narrower binding' --node node.xml --map gpu -n 2 --bind 9c
    refused 1 'cannot share the 0' --node node.xml --map gpu --cpus 99
    refused 1 'cannot share the 0' --node node.xml --map gpu --bind l2cache
    refused 1 '--map=gpu: node0 has no GPU' --node "$SHAPE" --map gpu --oversubscribe
    refused 1 '--gpu=nearest: node1 has no GPU' --node node.xml --node "$SHAPE" --gpu nearest
    refused 2 'nearest,keep-all' --gpu closest
}

@test "nic=nearest prefers OpenFabrics, and a pattern names a NIC once" {
    describe_node "$SHAPE" Package:{0=nic:01:eth0,0=nic:02:ib0:mlx5_0,1=nic:03:ib1:mlx5_1}
    equal "$(nics -n 4 --map socket --nic nearest)" 'mlx5_0 mlx5_1 mlx5_0 mlx5_1'
    equal "$(nics -n 4 --map socket --nic 'ib?')" 'ib0 ib1 ib0 ib1'
    equal "$(nics -n 4 --nic '*')" 'eth0 ib0 eth0 ib0'
    equal "$(nics -n 2 --map socket --nic eth0)" 'eth0 eth0'
    refused 1 'node0 has no such network device. Choose from: eth0, ib0, mlx5_0, ib1' --node node.xml --nic 'hsi*'
    describe_node "$SHAPE" Package:1=nic:01:eth0
    equal "$(nics -n 1 --nic nearest)" eth0
    refused 1 'no other on its PCI bus' --node "$SHAPE" --nic nearest
}

@test "membind=hbm takes the nearest high-bandwidth memory, which the other policies leave out" {
    describe_node aurora
    equal "$(ranks_have mems --node node.xml -n 2 --map socket --membind hbm)" '2 3'
    equal "$(ranks_have mems --node node.xml -n 1 --bind none --membind hbm)" 2-3
    equal "$(ranks_have mems --node node.xml -n 2 --map socket --membind local)" '0 1'
    describe_node 'pack:2 [numa] [numa] core:2 pu:1' NUMANode:3=hbm
    equal "$(ranks_have mems --node node.xml -n 2 --map socket --membind hbm)" '3 3'
    refused 1 'node0 has no high-bandwidth memory' --node "$SHAPE" --membind hbm
}

@test "a device's name stays text in every format" {
    need xmllint
    local name='=<b>"a,b"&%41\/'
    describe_node "$SHAPE" "Machine:0=nic:01:$name"
    equal "$(nics -n 1 --nic '*')" "$name"
    contains "$(lama plan --node node.xml -n 1 --nic '*' --format csv)" $',"\'=<b>""a,b""&%41\\/"'
    contains "$(lama plan --node node.xml --format svg | xmllint --xpath 'string(/)' -)" '=<b>"a,b"&%41'
}
