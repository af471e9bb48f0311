# The map even, spare cores, parts, roles and several devices a rank. cases.bats has more answers.
# shellcheck disable=SC2154 # bats sets $stderr
load cli

NODE=(--node 'pack:2 [numa] core:4 pu:2')

# Two GPUs and two NICs on each socket, with the lower numbers on the second.
gpu_node() {
    describe_node 'pack:2 [numa] core:4 pu:2' Package:{1=gpu:{41,42},0=gpu:{81,82}}:nvidia \
        Package:{1=nic:{43:ib0:mlx5_0,44:ib1:mlx5_1},0=nic:{83:ib2:mlx5_2,84:ib3:mlx5_3}}
}

@test "with fewer ranks than objects, each takes a run of whole ones" {
    equal "$(cpus --node 'pack:1 l3:5 core:2 pu:1' -n 2 --map even)" '0-5 6-9'
    equal "$(cpus "${NODE[@]}" -n 10 --map even)" '0 1 2-3 4-5 6-7 8 9 10-11 12-13 14-15'
    equal "$(cpus "${NODE[@]}" --allowed 2-15 -n 2 --map even --bind 2c)" '2-5 8-11'
}

@test "even gives nodes their blocks by their cores, or by a limit" {
    equal "$(ranks_have node --node 'core:6 pu:1' --node 'core:2 pu:4' -n 4 --map even)" '0 0 0 1'
    equal "$(ranks_have node "${NODE[@]}" --nodes 3 -n 5 --map even --mppr 3:n)" '0 0 0 1 1'
    equal "$(cpus "${NODE[@]}" --map even --bind 3c)" '0-5 8-13'
}

@test "unequal shares are pointed out" {
    run -0 --separate-stderr lama plan "${NODE[@]}" -n 3 --map even
    contains "$stderr" 'the shares differ in size, from 4 to 8 hardware threads'
    run -0 --separate-stderr lama plan "${NODE[@]}" -n 4 --map even
    equal "$stderr" ''
}

@test "what does not fit is refused with what would" {
    refused 1 '16 would fit' "${NODE[@]}" -n 17 --map even
    refused 1 'has only 2. 2 would fit' "${NODE[@]}" -n 3 --map even --bind 3c
    refused 1 'mppr=2:n allows 2' "${NODE[@]}" -n 3 --map even --mppr 2:n
    refused 1 'spare=4:s leaves none' "${NODE[@]}" --spare 4:s
    refused 1 'so 8 would fit' "${NODE[@]}" --part 0/17
    refused 1 'in --part=1/4: 3 ranks do not fit: --mppr=1:c allows 2' "${NODE[@]}" -n 3 --part 1/4 --mppr 1:c
    refused 1 'ranks of no role, on the cores that earlier roles leave: 5 ranks do not fit: --mppr=1:c allows 4' \
        "${NODE[@]}" -n 6 --mppr 1:c --roles '0 bind=socket'
    refused 1 'unless you give it a bind' "${NODE[@]}" -n 3 --map even --roles '0 omp'
    equal "$(cpus --node pu:2 -n 3 --map even --oversubscribe)" '0 0 1'
}

@test "malformed values are refused" {
    refused 2 'takes no limit but one on nodes' --map even --mppr 1:c
    for value in 0:s 1 1:x 1:s,1:L3 ''; do refused 2 'COUNT:LEVEL' --spare "$value"; done
    for value in 1 1/0 -1/2 1/2/3 a/b ''; do refused 2 'write I/N' --part "$value"; done
    refused 2 'the last is 3/4' --part 4/4
    for value in 0 -1 2,3 all,all keep-all ''; do refused 2 'no such choice' --gpu "$value"; done
    for value in 'hsn*,0' 'hsn0,hsn1' 'hsn*,'; do refused 2 'must follow the comma' --nic "$value"; done
    for case in '0-3:has no options' 'map=node:number is missing' '0 map=x:in role 1, map=x' '0 colour=red:no option of a role' \
        '0 bind=2c 1 bind=1c:Put a ;' '0 report:no option of a role' '0 bind:needs a value' '0 smt=1 smt=2:set twice' \
        '0-1 omp; 1 omp:rank 1 is in an earlier role' '2 omp:names rank 2, and there are only 2' ';:write ranks'; do
        refused 2 "${case##*:}" -n 2 --roles "${case%:*}"
    done
    refused 2 'limit of 64' -n 99 --roles "$(seq -f '%g omp;' 0 64)"
    refused 2 'out of their --roles' -n 2 --roles '0 omp' --grid 2
    refused 2 'Leave out --part' --rankfile file --part 0/2
}

@test "CPUs are dropped in the order: not allowed, cpus, spare, part, smt" {
    equal "$(cpus --node 'core:8 pu:2' --allowed 2-15 --cpus 0-11 --spare 1:n --part 1/2 --smt 1 --bind none -n 1)" 8,10
    equal "$(cpus --node 'core:1 pu:2' --part 1/2 --smt 1)" 1
    equal "$(cpus --node 'core:2 pu:1' --spare 1:L3)" '0 1'
}

@test "a rank chooses several devices, the nearest first" {
    gpu_node
    equal "$(ranks_have gpus --node node.xml -n 2 --map even --gpu 2)" '2-3 0-1'
    equal "$(ranks_have gpus --node node.xml -n 2 --map even --gpu 3)" '0,2-3 0-2'
    equal "$(for n in 1 3 8; do ranks_have gpus --node node.xml -n $n --map even --gpu all; done)" $'0-3\n2 3 0\n2 3 2 3 0 1 0 1'
    equal "$(ranks_have gpus --node node.xml -n 4 --map gpu --gpu 2)" '0-1 0-1 2-3 2-3'
    equal "$(ranks_have nics --node node.xml -n 2 --map even --nic 'ib*,2')" 'ib2,ib3 ib0,ib1'
    equal "$(ranks_have nics --node node.xml -n 1 --map even --nic 'mlx5_[0,3],all')" mlx5_0,mlx5_3
    refused 1 'gpu=5: node0 offers only 4' --node node.xml --gpu 5
    refused 1 'nic=ib*,5: node0 offers only 4' --node node.xml --nic 'ib*,5'
    refused 1 'write nearest,all' --node node.xml --nic all
}

@test "NICs go with all of a rank's GPUs" {
    equal "$(ranks_have nics --node "$BATS_TEST_DIRNAME/cases/topologies/model-hgx.xml" -n 4 --map even --gpu all --nic nearest,2)" \
        'mlx5_0,mlx5_3 mlx5_4,mlx5_5 mlx5_6,mlx5_9 mlx5_10,mlx5_11'
}

@test "every format shows all of a rank's devices" {
    local request=(--node node.xml -n 2 --map even --gpu all --nic 'nearest,all')
    gpu_node
    contains "$(lama plan "${request[@]}")" 'GPU 2-3 NIC mlx5_2,mlx5_3'
    contains "$(lama plan "${request[@]}" --format csv)" '0,0,node0,"0-7","","2-3","mlx5_2,mlx5_3"'
    contains "$(lama plan "${request[@]}" --format slurm)" '--gpu-bind=mask_gpu:0xc,0x3'
    for format in drawing svg; do
        contains "$(lama plan "${request[@]}" --format $format)" 'GPU '{2,3}': rank 0' mlx5_{0,1}': rank 1'
    done
}

@test "parts have CPUs, memory, a GPU and a NIC of their own, under any map" {
    gpu_node
    for map in 'core --gpu nearest' 'even --gpu all' gpu; do
        # shellcheck disable=SC2086 # several words
        equal "$(for part in 0 1 2 3; do
            lama plan --node node.xml -n 2 --part $part/4 --map $map --nic nearest --membind local --format csv | cut -d, -f4- | tail -n 2
        done | tr -d '"' | paste -sd ' ')" \
            "$(echo {0-1,2-3},0,2,mlx5_2 {4-5,6-7},0,3,mlx5_3 {8-9,10-11},1,0,mlx5_0 {12-13,14-15},1,1,mlx5_1)"
    done
    refused 1 'in --part=0/4: --gpu=2: node0 offers only 1' --node node.xml --part 0/4 --gpu 2
}

@test "roles stay within their part, and can do without an option" {
    equal "$(cpus "${NODE[@]}" -n 3 --part 1/2 --roles '2 bind=2c')" '12-13 14-15 8-11'
    equal "$(cpus "${NODE[@]}" -n 2 --map even --roles '0 part=1/2; 1 part=0/2')" '8-15 0-7'
    gpu_node
    equal "$(ranks_have gpus --node node.xml -n 5 --map gpu --bind 1c --roles '0 map=core')" ' 0 1 2 3'
    equal "$(ranks_have mems --node node.xml -n 2 --membind local --roles '0 membind=none')" ' 0'
    equal "$(cpus "${NODE[@]}" -n 2 --mppr 1:c --roles ' 1  map=even  bind=3c ; ')" '6-7 0-5'
    equal "$(cpus "${NODE[@]}" --roles '1 bind=socket')" '8-9 0-7 10-11 12-13 14-15'
}

@test "a role may have any of a large job's ranks" {
    lama plan --node 'core:128 pu:1' --nodes 1024 -n 131072 --roles '70000-131071:128 map=node' --format json >plan.json
    equal "$(jq -c '.ranks[70128] | [.node, .cpus]' plan.json)" '[1,"0"]'
}

@test "the explanation goes through the roles, parts and devices" {
    gpu_node
    run -0 lama plan --node node.xml -n 3 --map even --spare 1:s --part 0/2 --gpu all --torch --roles '0 map=core' --explain
    contains "$output" 'The role of 0 is placed first' 'The ranks of no role are placed last' 'The first 1 core of each socket is spare' \
        'Part 0 of 2 has CPUs 2-7' 'The map even deals' 'an equal number of its GPUs' LOCAL_RANK
}

@test "in a site file, a semicolon before ranks starts a role, and any other a comment" {
    for roles in '0 bind=2c; 1 colour=red' '0 bind=2c ; 1 colour=red ; servers' '"0 bind=2c ; 1 colour=red"'; do
        printf '[preset coupled]\nroles = %s\n' "$roles" >site
        COMMAND=check refused 2 "in role 2, 'colour'" site
    done
    printf '[preset coupled]\nroles = 0 bind=2c ; 1 smt=1 ; the servers\n' >site
    lama check site
    printf '[default]\nroles = 0 bind=2c\n' >site
    COMMAND=check refused 2 'Make this a preset' site
}
