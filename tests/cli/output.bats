# The drawings, the explanation, and what is written for other launchers.
# shellcheck disable=SC2154 # bats sets $stderr
load cli

NODE='pack:2 [numa] core:4 pu:2'

on_a_terminal() {
    TERM=xterm script --quiet --return --command "stty cols ${COLUMNS:-80}; $*" /dev/null </dev/null | tr -d '\r'
}

@test "the drawing has the ranks on their cores, and each device where it is attached" {
    describe_node 'pack:2 [numa] l3:2 l2:2 core:2 pu:2' Package:0=nic:01:ib0:mlx5_0 L3Cache:3=gpu:02:amd
    run -0 lama plan --node node.xml --allowed 2-31 -n 3 --map socket --bind 2c --gpu nearest --format drawing
    equal "${output%$'\n\n'*}" 'node0: 3 ranks
  socket 0, NUMA 0  <mlx5_0>
    L3 0  cores  0-3  [x 0|0 2]
    L3 1  cores  4-7  [2 .|. .]
  socket 1, NUMA 1
    L3 2  cores  8-11 [1 1|. .]
    L3 3  cores 12-15 [. .|. .]  <GPU 0: ranks 0+2>'
}

@test "nodes that are alike are drawn once" {
    run -0 lama plan --node "$NODE" --nodes 1000 -n 7997 --format drawing
    equal "$(grep '^node' <<<"$output")" 'node0: 8 ranks; 998 more from node1 to node998 are alike, with ranks 8 higher on each
node999: 5 ranks'
    run -0 lama plan --node pu:2 --node pu:3 --node pu:2 --format drawing
    equal "$(grep '^node' <<<"$output")" $'node0: 2 ranks; node2 is alike, with ranks 5 higher\nnode1: 3 ranks'
}

@test "a node of 384 threads fits a terminal, with every rank in sight" {
    NO_COLOR=1 run -0 on_a_terminal "lama plan --node 'pack:2 [numa] l3:12 core:8 pu:2' -n 384 --format drawing"
    (($(wc -L <<<"$output") <= 80 && ${#lines[@]} <= 52))
    equal "$(grep -o '\[.*' <<<"$output" | grep -o '[0-9]\+' | sort -n)" "$(seq 0 383)"
}

@test "a terminal gets the drawing unasked, and only a terminal gets colour" {
    run -0 on_a_terminal "lama plan --node '$NODE'"
    contains "$output" 'MCW rank 7' 'node0: 8 ranks' $'\e[36m0\e[0m'
    lacks "$(NO_COLOR=1 on_a_terminal "lama plan --node '$NODE'")" $'\e'
    lacks "$(lama plan --node "$NODE" --format drawing)" $'\e'
    lacks "$(lama plan --node "$NODE")" 'node0: 8 ranks'
}

@test "the SVG is well formed, and has a cell for each core" {
    need xmllint
    lama plan --node "$NODE" --nodes 2 -n 3 --map socket --allowed 2-15 --format svg >plan.svg
    equal "$(xmllint --xpath '//*[@class="middle"]/text()' plan.svg | paste -sd '')" 'x0..1...x2......'
}

@test "--explain gives the loops, the room, the skipped, the idle and the useless" {
    run -0 lama plan --node "$NODE" --nodes 2 -n 5 --map sNcnh --mppr 1:c,3:s --explain
    contains "$output" $'  for each hardware thread (h)\n    for each node (n)\n      for each core (c)' \
        'the limit 1:c skips 6 of those: CPUs 1,3,5,9,11,13' 'the limit 3:s skips 10 of those' \
        'In all, 12 ranks fit' $'node0: 5 ranks\n  idle cores: 3,6-7' 'the token s does nothing'
    run -0 lama plan --node "$NODE" --mppr 3:c --bind 3c --explain
    contains "$output" 'the binding can start at 4' 'In all, 6 ranks fit'
}

@test "--explain also explains a refusal, and keeps out of what programs read" {
    run -1 lama plan --node "$NODE" -n 9 --mppr 1:c --explain
    contains "$output" 'In all, 8 ranks fit' '9 ranks do not fit'
    run -0 --separate-stderr lama plan --node "$NODE" --explain --format json
    equal "$(jq '.ranks | length' <<<"$output")" 8
    contains "$stderr" 'In all, 16 ranks fit'
}

@test "srun's options have one mask for each of a node's tasks, and the host file a line for each rank" {
    run -0 --separate-stderr lama plan --node "$NODE" --nodes 2 -n 3 --map node --membind local --format slurm
    equal "$output" '--ntasks=3 --distribution=arbitrary --cpu-bind=mask_cpu:0x3,0x300 --mem-bind=mask_mem:0x1,0x2'
    contains "$stderr" SLURM_HOSTFILE
    equal "$(lama plan --node "$NODE" --hosts $'a1\nb-2' -n 3 --map node --format hostfile)" $'a1\nb-2\na1'
    refused 1 'task 0 has one place on node0 and another on node1' --node "$NODE" --node pu:2 --format slurm
}

@test "--hosts must name every node, and only hosts" {
    refused 2 '1 name for 2 nodes' --nodes 2 --hosts a
    refused 2 "no host's name starts at 'n[1-4]'" --hosts 'n[1-4]'
    refused 2 'no name' --hosts ,
}
