# `lama translate`. The CPUs that are expected here are worked out by hand, or come from centres'
# guides; tests/cluster has the comparison with real launchers.
# shellcheck disable=SC2154,SC2034 # bats sets $output and $lines, and cli.bash reads $COMMAND
# shellcheck disable=SC2030,SC2031 # a test's own NODE is meant to end with it
load cli

COMMAND=translate
NODE=(--node 'pack:2 [numa] core:4 pu:2')
LUMI_MASKS=0xfe000000000000,0xfe00000000000000,0xfe0000,0xfe000000,0xfe,0xfe00,0xfe00000000,0xfe0000000000
AURORA_LIST=1-8:9-16:17-24:25-32:33-40:41-48:53-60:61-68:69-76:77-84:85-92:93-100

# options_for LINE: the last line of the translation, on $NODE.
options_for() {
    local words
    read -ra words <<<"$1"
    lama translate "${NODE[@]}" -- "${words[@]}" ./app >translation
    tail -n 1 translation
}

# gives LINE PLACES: `lama plan` makes these of the translation. Nodes but the first are named.
gives() {
    local options nodes ranks
    read -ra options < <(options_for "$1" | sed 's/--lama-/--/g')
    read -r _ nodes ranks _ < <(grep '^    srun' translation)
    equal "$(lama plan "${NODE[@]}" --nodes "${nodes#-N}" "$ranks" "${options[@]}" --format json |
        jq -r '[.ranks[] | (if .node > 0 then "n\(.node):" else "" end) + .cpus] | join(" ")')" "$2"
}

# refuses STATUS PART LINE
refuses() {
    local words
    read -ra words <<<"$3"
    refused "$1" "$2" "${NODE[@]}" -- "${words[@]}"
}

@test "the cookbook's lines become requests that are no longer than its own" {
    local srun mpirun ours cpus line
    while IFS='|' read -r srun mpirun ours cpus; do
        for line in "srun -n4 $srun" "mpirun -n 4 $mpirun"; do
            gives "$line" "$cpus"
            (($(tail -n 1 translation | wc -w) <= $(wc -w <<<"$ours")))
        done
    done < <(translations)
    [[ -s translation ]]
}

@test "the shortest request is found, and one of words before one of tokens" {
    equal "$(options_for 'mpirun -n 8 --map-by core --bind-to core')" --lama-map=core
    equal "$(options_for 'mpirun -n 4 --map-by socket --bind-to core')" --lama-map=socket
    equal "$(options_for 'mpiexec -n 4 -bind-to core:2')" --lama-bind=2c
    equal "$(options_for 'srun -n3 --cpu-bind=mask_cpu:0xf,0xf0,0xff00')" --lama-map=even
    equal "$(options_for 'srun -N2 -n4 -m cyclic --cpu-bind=cores')" --lama-map=node
    equal "$(options_for 'srun -n3 --cpu-bind=map_cpu:1,5,9')" --lama-cpus=1-9:4
}

@test "LUMI's masks and maps become the map gpu, with spare cores" {
    describe_node lumi-g
    NODE=(--node node.xml)
    equal "$(options_for "srun -N2 --ntasks-per-node=8 --cpu-bind=mask_cpu:$LUMI_MASKS ./select_gpu")" \
        '--lama-map=gpu --lama-smt=1 --lama-spare=1:L3'
    lacks "$(<translation)" 'far from'
    gives 'srun --cpu_bind=verbose,map_cpu:49,57,17,25,1,9,33,41' '49 57 17 25 1 9 33 41'
    contains "$(<translation)" 'a task for each entry of the list'
}

@test "the map gpu is not offered where Slurm would give it other GPUs" {
    describe_node lumi-g
    NODE=(--node node.xml)
    contains "$(options_for "srun -n8 --cpu-bind=mask_cpu:$LUMI_MASKS --gpu-bind=map_gpu:0,1,2,3,4,5,6,7")" map=gpu
    contains "$(options_for "srun -n8 --cpu-bind=mask_cpu:$LUMI_MASKS --gpu-bind=map_gpu:1,0,2,3,4,5,6,7")" rankfile
    contains "$(<translation)" 'rank 0 lies far from GPU 1' 'rank 1 lies far from GPU 0' '--gpu-bind map_gpu:1,0,2'
}

@test "a mask that lies far from its GPU is pointed out" {
    describe_node lumi-g
    NODE=(--node node.xml)
    options_for 'srun -n8 --cpu-bind=map_cpu:1,9,17,25,33,41,49,57'
    contains "$(<translation)" 'rank 0 lies far from GPU 0: it has CPUs 1, and the GPU is beside 48-55,112-119'
    equal "$(grep -oP 'rank \K\d(?= lies far)' translation | xargs)" '0 1 4 5 6 7'
    for binding in closest map_gpu:4,5,2,3,6,7,0,1; do
        options_for "srun -n8 --cpu-bind=map_cpu:1,9,17,25,33,41,49,57 --gpu-bind=$binding"
        lacks "$(<translation)" 'far from'
    done
}

@test "Aurora's lines give what its guide shows, with the mask that crosses a socket" {
    describe_node aurora
    NODE=(--node node.xml --allowed '1-51,53-103,105-155,157-207')
    gives "mpiexec -n 12 -ppn 12 --cpu-bind=list:$AURORA_LIST --gpu-bind=list:0.0:0.1:1.0:1.1:2.0:2.1:3.0:3.1:4.0:4.1:5.0:5.1" \
        "${AURORA_LIST//:/ }"
    lacks "$(<translation)" crosses
    contains "$(<translation)" '--gpu-bind is not carried over'
    gives 'mpiexec -n 12 -ppn 12 --depth=8 --cpu-bind=depth' \
        '1-8 9-16 17-24 25-32 33-40 41-48 49-51,53-57 58-65 66-73 74-81 82-89 90-97'
    equal "$(grep crosses translation)" 'Note: The mask of rank 6 crosses a socket boundary: it has CPUs 49-51,53-57.'
    gives '/opt/cray/pals/1.8/bin/mpiexec -n 4 --ppn 2 -d 2 --cpu-bind depth --env A=1 --env B 2 --no-vni' '1-2 3-4 n1:1-2 n1:3-4'
    gives 'mpiexec --np=4 --ppn=2 --hostfile=nodes --cpu-bind verbose,list:1,2:105' '1-2 105 n1:1-2 n1:105'
    gives 'mpiexec -n 2 --ppn 2 -d 2 --cpu-bind core' '1-2,105-106 3-4,107-108'
    gives 'mpiexec -n 2 --cpu-bind mask:0x6,0x18' '1-2 3-4'
}

@test "srun's lists repeat, wrap round, and come in all its spellings" {
    gives 'srun -n5 --cpu-bind=map_cpu:3*2,0' '3 3 0 3 3'
    gives 'srun -n3 --cpu-bind v,mask_cpu:f*2,F0,quiet' '0-3 0-3 4-7'
    gives 'srun -lKn2 --cpu-b=MASK_CPU=c,3,' '2-3 0-1'
    gives 'srun -n3 --cpu-bind=map_ldom:1,0' '8-15 0-7 8-15'
    gives 'srun -n2 --cpu-bind=mask_ldom:0x3,0x2' '0-15 8-15'
    gives 'srun -n3 --cpu-bind=rank_ldom' '0-7 8-15 0-7'
}

@test "srun's distributions and hints" {
    gives 'srun -N2 -n5 --hint=nomultithread' '0 8 2 n1:0 n1:8'
    gives 'srun -N2 -n6 -m plane=2 --cpu-bind=cores' '0-1 2-3 n1:0-1 n1:2-3 4-5 6-7'
    gives 'srun -n2 -c2 -m *:fcyclic --hint=nomultithread' '0,8 2,10'
    gives 'srun -n4 --ntasks-per-node 2 -c4' '0-3 8-11 n1:0-3 n1:8-11'
    gives 'srun -n2 -c2 -m block:block --cpu-bind=threads --hint=nomultithread' '0-1 2-3'
    contains "$(<translation)" 'srun ignores --hint'
    gives 'srun -n3' '0-15 0-15 0-15'
    contains "$(<translation)" 'binds no rank'
}

@test "the release of Slurm decides where an odd -c gets its threads" {
    local line=(srun -n2 -c3 --cpu-bind=threads)
    equal "$(lama translate "${NODE[@]}" --launcher srun-22.05 -- "${line[@]}" | tail -n 1)" --lama-bind=3h
    contains "$(lama translate "${NODE[@]}" --launcher srun -- "${line[@]}")" 'rank 1 crosses a socket boundary: it has CPUs 3,8-9'
}

@test "the request holds in a job that keeps the line's -c" {
    equal "$(options_for 'srun -n2 -c1 -m block:block --cpu-bind=mask_cpu:0x3,0xc')" --lama-bind=core
}

@test "Open MPI's maps, ranks and defaults" {
    gives 'mpirun.openmpi -np 4 --map-by ppr:1:socket:PE=2 --rank-by node' '0-3 n1:0-3 8-11 n1:8-11'
    gives '/usr/bin/mpirun -n 4 --map-by socket --rank-by core --bind-to core' '0-1 2-3 8-9 10-11'
    gives 'mpirun -n 4 --map-by socket --rank-by socket:fill --bind-to core' '0-1 2-3 8-9 10-11'
    gives 'mpirun -np 2' '0-1 2-3'
    gives 'mpirun -np 3' '0-7 8-15 0-7'
    gives 'mpirun -np 4 -N 2 --bind-to-core' '0-1 2-3 n1:0-1 n1:2-3'
    gives 'mpirun -H a:1,b:2 --bind-to core --map-by slot' '0-1 n1:0-1 n1:2-3'
    contains "$(<translation)" "Open MPI 4.1's" 'not Open MPI 5'
    gives 'mpirun -n 4 --map-by package --bind-to core' '0-1 2-3 8-9 10-11'
    contains "$(<translation)" "Open MPI 5.0's"
}

@test "Hydra's bindings" {
    gives 'mpiexec -n 4 -bind-to core -map-by socket' '0-1 8-9 2-3 10-11'
    gives 'mpirun -np 4 -ppn 2 -bind-to numa' '0-7 8-15 n1:0-7 n1:8-15'
    gives 'mpiexec.hydra -n 3 -bind-to user:0+2,4-5' '0,2 4-5 0-15'
    gives 'mpiexec.mpich -n 3 -hosts a:2,b -genv A 1 -bind-to rr' '0 1 n1:0'
}

@test "the launcher is told by its own options, and not by the program's" {
    local line expected
    while IFS='|' read -r line expected; do
        options_for "$line"
        contains "$(head -n 1 translation)" "$expected"
    done <<'END'
mpirun -np 2 ./app --depth 3|Open MPI 4.1
mpiexec -n 2 ./app --bind-to core|Hydra
mpiexec -n 2 --bind-to core|Open MPI 4.1
mpiexec -n 2 -map-by ppr:1:socket|Open MPI 4.1
mpirun -n 2 -bind-to core:2|Hydra
mpiexec -n 2 -ppn 2 -d 2|PALS
END
}

@test "the nodes come from the line, unless they are described" {
    contains "$(lama translate "${NODE[@]}" -n 6 -- srun --ntasks-per-node=2)" '6 ranks on 3 nodes'
    contains "$(lama translate "${NODE[@]}" --hosts a,b -- mpirun --map-by ppr:1:socket)" '4 ranks on 2 nodes'
    refused 1 'the line needs 3 nodes, and 2 are described' "${NODE[@]}" --nodes 2 -- srun -N3
    equal "$(lama translate "${NODE[@]}" --node 'pack:1 core:2 pu:2' -- mpirun --map-by core | grep '^    srun')" \
        '    srun -N2 -n10 --lama-map=core'
}

@test "the new line keeps srun's other options and the program, quoted for a shell" {
    run -0 lama translate "${NODE[@]}" -- srun -K1 --mem-bind=local -J "it's" -n2 --x11=all -t 5 --cpu-bind=cores ./app -n $'a\nb'
    equal "${lines[-1]}" '--lama-map=socket --lama-membind=local'
    eval "set -- ${lines[-2]}"
    equal "$*" $'srun -N1 -n2 -K1 -J it\'s --x11=all -t 5 --lama-map=socket --lama-membind=local ./app -n a\nb'
    run -0 lama translate "${NODE[@]}" -- mpirun -x A=1 --mca btl self,tcp -n 2 ./app
    contains "$output" 'Not carried over, as they choose no CPUs: -x A=1 --mca btl self,tcp'
}

@test "the launcher is never run" {
    printf '#!/bin/sh\ntouch ran\n' | install /dev/stdin srun
    PATH=$PWD:$PATH lama translate "${NODE[@]}" -- ./srun -n2
    [[ ! -e ran ]]
}

@test "a rankfile is written only where no request will do, and replaces no file" {
    local line=(srun -N2 -n4 '--cpu-bind=mask_cpu:0x8100,0x7')
    lama translate "${NODE[@]}" --output unused -- srun -n2 --cpu-bind=cores
    equal "$(ls)" ''
    gives "${line[*]}" '8,15 0-2 n1:8,15 n1:0-2'
    equal "$(options_for "${line[*]}")" "--lama-rankfile=$(echo lama-*.rankfile)"

    lama translate "${NODE[@]}" --output ranks -- srun -n2 --cpu-bind=mask_cpu:0x8100,0x7
    equal "$(<ranks)" $'rank 0=+n0 cpus=8,15\nrank 1=+n0 cpus=0-2'
    echo mine >taken
    refused 1 'taken is there already' "${NODE[@]}" --output taken -- "${line[@]}"
    equal "$(<taken)" mine
    mkfifo pipe
    refused 1 'pipe is there already' "${NODE[@]}" --output pipe -- "${line[@]}"
    refused 1 'no/such cannot be written' "${NODE[@]}" --output no/such -- "${line[@]}"
    refused 2 'without quotes' "${NODE[@]}" --output 'a b' -- "${line[@]}"
}

@test "what bears on placement and is not modelled is refused by name" {
    refuses 1 '--core-spec 2: this bears on where ranks run' 'srun -n2 --core-spec=2'
    refuses 1 '-m arbitrary: ' 'srun -n2 -m arbitrary'
    refuses 1 '--mem-bind map_mem:0,1: ' 'srun -n2 --mem-bind=map_mem:0,1'
    refuses 1 '-N 2-4: ' 'srun -N2-4'
    refuses 1 'Add -N' 'srun -w n[1-2] -n4'
    refuses 1 "':' joins several programs" 'srun -n1 a : -n2 b'
    refuses 1 'numactl binds' 'srun -n2 /usr/bin/numactl -C 0 a'
    refuses 1 '--rankfile ranks: ' 'mpirun --rankfile ranks'
    refuses 1 '--mca rmaps_base_mapping_policy: ' 'mpirun --mca rmaps_base_mapping_policy core'
    refuses 1 'dist is not modelled' 'mpirun --map-by dist:span'
    refuses 1 '--hostfile hosts: the file is not read' 'mpirun --hostfile hosts -n 4'
    refuses 1 'a second list of hosts' 'mpirun -H a -H b'
    refuses 1 '-genv I_MPI_PIN_DOMAIN=omp: ' 'mpirun -genv I_MPI_PIN_DOMAIN=omp -n 2'
    refuses 1 '-bind-to gpu: ' 'mpiexec -n 2 -bind-to gpu'
    refuses 1 'there are 2 listed sets' 'mpiexec -n 3 --cpu-bind list:0:1'
}

@test "what the launcher would refuse on these nodes is refused" {
    refuses 1 'rank 1 would have CPUs 16' 'srun -n2 --cpu-bind=map_cpu:0,16'
    refuses 1 'room for 4' 'srun -n5 -c4'
    refuses 1 'mpirun would refuse 9 ranks' 'mpirun -n 9'
    refuses 1 'more ranks to a core' 'mpirun -n 5 --map-by slot:PE=2'
    refuses 1 'no L3 cache' 'mpiexec -n 2 -bind-to l3cache'
}

@test "a malformed line names its fault" {
    refuses 2 'a command line is missing' ''
    refuses 2 "'aprun' is no launcher" 'aprun -n 2'
    refused 2 'without quotes around the whole' -- 'srun -n2 ./app'
    refuses 2 '--frobnicate is unknown' 'srun --frobnicate 3 ./app'
    refuses 2 '--cpu=3 is unknown or ambiguous' 'srun --cpu=3'
    refuses 2 '-n needs a value' 'srun -n'
    refuses 2 '-n 0: give a number' 'srun -n0'
    refuses 2 "'0xfg' is no hexadecimal mask" 'srun --cpu-bind=mask_cpu:0xfg'
    refuses 2 'the mask 0x0 is empty' 'srun --cpu-bind=mask_cpu:0x0'
    refuses 2 'Is a shell variable not set' 'srun --cpu-bind=map_cpu:'
    refuses 2 'longer than the limit' 'srun --cpu-bind=map_cpu:0*99999'
    refuses 2 '-m block:sideways: ' 'srun -m block:sideways'
    refuses 2 "'sockt' is not known" 'mpirun --map-by sockt'
    refuses 2 'as in ppr:2:socket' 'mpirun --map-by ppr:socket'
    refuses 2 '--cpu-bind deep: ' 'mpiexec --cpu-bind deep'
    refused 2 'no such launcher' --launcher ibrun -- srun
    refused 2 '--output names the rankfile' --rankfile ranks -- srun
}
