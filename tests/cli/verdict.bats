# What lama traffic advises: its verdict, the order under switches, and the files for other tools.
load cli

# shellcheck disable=SC2034 # for refused()
COMMAND=traffic
PATTERNS=$BATS_TEST_DIRNAME/patterns
FACE=$((8 * 30 * 30))

# field FILTER ARGUMENT...
field() {
    lama traffic --format json "${@:2}" | jq -rc "$1"
}

# recording ROW...: of four ranks, two on each of the nodes a and b.
recording() {
    printf '%s\n' '# lama-traffic version=2 ranks=4 seconds=1.0' src,dst,bytes,messages "$@" \
        '#node,0,a' '#node,1,a' '#node,2,b' '#node,3,b' '# lama-traffic end'
}

# 64 nodes, which are dealt round 8 switches.
write_tree() {
    for switch in {0..7}; do
        echo "SwitchName=leaf$switch Nodes=node[$(seq -s, "$switch" 8 63)]"
    done
    echo 'SwitchName=top Switches=leaf[0-7]'
}

@test "the report starts with a verdict for the nodes on which the program ran" {
    recording 0,2,9000,1 1,3,9000,1 0,1,2000,1 >"it's.csv"
    run -0 lama traffic "it's.csv"
    equal "${lines[0]}" 'A new order would help: 16 kB less would go between nodes.'
    contains "$output" "srun -N2 -n4 --ntasks-per-node=2 \$'--lama-traffic=it\\047s.csv' PROGRAM"
    equal "$(field '.verdict | [.helps, .basis, .node_bytes, .ordered_node_bytes]' "it's.csv")" '[true,"recording",18000,2000]'
    recording 0,1,9000,1 1,2,100,1 >good.csv
    run -0 lama traffic good.csv
    equal "${lines[0]}" 'A new order would not help.'
    lacks "$output" srun
}

@test "without a request, the verdict and Cray's file spread the ranks over the nodes" {
    recording 0,2,9000,1 1,3,9000,1 >r.csv
    local nodes=(--nodes 2 --node 'pack:2 core:4 pu:1')
    equal "$(field '.verdict | [.basis, .node_bytes, .ordered_node_bytes, .command]' r.csv "${nodes[@]}")" \
        '["spread",18000,0,"srun -N2 -n4 --ntasks-per-node=2 --lama-traffic=r.csv PROGRAM"]'
    equal "$(lama traffic r.csv "${nodes[@]}" --format cray | awk -F, '!/^#/ { print $1 + $2 }' | sort | xargs)" '2 4'
}

@test "a gain between switches is named, and Cray's lines follow the host list" {
    printf 'SwitchName=%s\n' 'x Nodes=n[8-9]' 'y Nodes=n[10-11]' 'z Switches=x,y' >tree
    on_nodes() {
        printf '%s\n' '# lama-traffic version=2 ranks=4 seconds=1.0' src,dst,bytes,messages 0,1,9000,1 2,3,9000,1 \
            "#node,0,$1" "#node,1,$2" "#node,2,$3" "#node,3,$4" '# lama-traffic end'
    }
    on_nodes n8 n10 n9 n11 >r.csv
    run -0 lama traffic r.csv --topology tree
    equal "${lines[0]}" 'A new order would help: 18 kB less would go between switches.'
    equal "$(lama traffic r.csv --topology tree --format cray | grep -v '^#' | xargs -n2 | awk '{ print $1 + $2 }' | sort | xargs)" '1 5'
    on_nodes n8 n9 n11 n10 >r.csv
    equal "$(lama traffic r.csv --topology tree --format cray | grep -v '^#' | xargs)" '0 1 3 2'
}

@test "a pipe has to be saved for srun, and the table has the collectives if they are asked for" {
    contains "$(lama traffic <(recording 0,2,9000,1 1,3,9000,1))" 'First save' --lama-traffic=traffic.csv
    recording 0,2,9000,1 '#collective,1,3,70,1' >r.csv
    equal "$(lama traffic r.csv --collectives --format csv | xargs)" 'src,dst,bytes,messages 0,2,9000,1 1,3,70,1 3,3,0,0'
}

@test "the verdict takes a request's nodes, or says that it guesses" {
    "$PATTERNS" halo 7 4 4 1 7 >shuffled
    equal "$(field '.verdict | [.basis, .nodes, .ordered_node_bytes, .command]' shuffled --nodes 4 --node 'core:4 pu:1' --map node)" \
        "[\"request\",4,$((16 * FACE)),\"srun -N4 -n16 --lama-map=node --lama-traffic=shuffled PROGRAM\"]"
    equal "$(field .verdict.helps shuffled --nodes 4 --node 'core:4 pu:1' --traffic shuffled)" false
    contains "$(lama traffic shuffled)" 'for 4 nodes with the ranks in blocks, which is a guess'
    contains "$(lama traffic shuffled shuffled)" '--format=csv as traffic.csv' --lama-traffic=traffic.csv
    lama traffic shuffled shuffled -n 20 --format csv >traffic.csv
    equal "$(field '[.ranks, .bytes]' traffic.csv)" "[20,$((2 * 48 * FACE))]"
}

@test "exchanges count for the order, and other collectives do not" {
    local plan=(ranks_have node --nodes 2 --node 'core:2 pu:1' --traffic)
    recording 0,1,10,1 '#collective,0,3,99999,1' '#collective,0,2,900,1' '#exchange,0,2,900,1' >new.csv
    [[ $("${plan[@]}" new.csv) =~ ^(0 1 0 1|1 0 1 0)$ ]]
    equal "$(field '[.bytes, .verdict.node_bytes]' new.csv)" '[10,900]'
    recording 0,1,10,1 '#collective,0,3,99999,1' >sums.csv
    equal "$("${plan[@]}" sums.csv)" '0 0 1 1'
    # The release's recordings do not tell the two apart.
    grep -v '#node' sums.csv >old.csv
    [[ $("${plan[@]}" old.csv) =~ ^(0 1 1 0|1 0 0 1)$ ]]
}

@test "a shuffled stencil on 64 nodes under 8 switches gets the optimum between switches, at no cost between nodes" {
    local shape x y z cores cut unaware nodes
    write_tree >topology.conf
    for shape in '4 4 4 1' '8 8 4 4' '8 8 8 8' '16 16 16 64'; do
        read -r x y z cores <<<"$shape"
        "$PATTERNS" halo 7 "$x" "$y" "$z" 1237 >shuffled
        nodes=(shuffled --nodes 64 --node "core:$cores pu:1")
        # Three planes cut the grid into 8 equal blocks.
        cut=$((2 * (x * y + y * z + z * x) * FACE))
        unaware=$(field .verdict.ordered_node_bytes "${nodes[@]}")
        equal "$(field ".verdict | [.ordered_switch_bytes, .ordered_node_bytes <= $unaware]" "${nodes[@]}" --topology topology.conf)" "[$cut,true]"
    done
    "$PATTERNS" halo 7 8 8 8 1237 >shuffled
    nodes=(shuffled --nodes 64 --node 'core:8 pu:1' --traffic shuffled)
    # Of the 576 edges between nodes, 192 take four hops and the rest two.
    equal "$(field '.networks.slurm | [.shape, (.average_hops * 576 | round)]' "${nodes[@]}" --topology topology.conf)" \
        "[\"8 leaves, 2 stages\",$((192 * 4 + 384 * 2))]"
    equal "$(field '.networks.fat_tree.average_hops * 576 | round' "${nodes[@]}" --radix 16)" $((192 * 4 + 384 * 2))
    equal "$(field '.verdict.switch_bytes' "${nodes[@]}" --topology dragonfly:8)" $((2 * 192 * FACE))
}

@test "trees and blocks are read from topology.conf and as scontrol prints them" {
    local form
    printf '%s\n' src,dst,bytes 0,1,1 0,2,10 0,4,100 >t.csv
    printf '%s\n' '# a comment' 'switchname=s[0] nodes=r1n[08-09]' "SwitchName=s1 \\" ' Nodes=r1n10,r1n11' 'SwitchName=s2 Nodes=r[2-3]n[1-2]' \
        'SwitchName=mid Switches=s[0],s1' 'SwitchName=top Switches=mid,s2' 'SwitchName=spare Switches=mid,s2' | sed 's/s\[0\]/s0/' >tree
    printf '%s\n' 'SwitchName=s0 Level=0 LinkSpeed=1 Nodes=r1n[08-09]' 'SwitchName=s1 Level=0 LinkSpeed=1 Nodes=r1n[10-11]' \
        'SwitchName=s2 Level=0 LinkSpeed=1 Nodes=r2n1' 'SwitchName=mid Level=1 LinkSpeed=1 Nodes=r1n[08-11] Switches=s[0-1]' \
        'SwitchName=top Level=2 LinkSpeed=1 Nodes=r1n[08-11],r2n1 Switches=mid,s2' >shown-tree
    printf '%s\n' 'BlockName=b0 Nodes=r1n[08-09]' 'BlockName=b1 Nodes=r1n[10-11]' 'BlockName=b2 Nodes=r2n[1-2]' BlockSizes=2,4 >blocks
    printf '%s\n' 'BlockName=b0 BlockIndex=0 Nodes=r1n[08-09] BlockSize=2' 'BlockName=b1 BlockIndex=1 Nodes=r1n[10-11] BlockSize=2' \
        'BlockName=b2 BlockIndex=2 Nodes=r2n[1-2] BlockSize=2' 'AggregatedBlock=b[0-1] BlockIndex=3 Nodes=r1n[08-11] BlockSize=4' >shown-blocks
    for form in tree shown-tree blocks shown-blocks; do
        equal "$form $(field .networks.slurm.packet_hops t.csv --node pu:1 --hosts r1n08,r1n09,r1n10,r1n11,r2n1 --packet 1 --topology $form)" \
            "$form $((1 * 2 + 10 * 4 + 100 * 6))"
    done
}

@test "hops are counted on the nodes of the recording" {
    recording 0,2,1,1 >r.csv
    printf 'SwitchName=%s\n' 'x Nodes=a' 'y Nodes=b' 'z Switches=x,y' >apart
    equal "$(field .networks.slurm.average_hops r.csv --topology apart)" 4
    equal "$(field .networks.slurm.average_hops r.csv --topology <(echo 'SwitchName=x Nodes=b,c,a'))" 2
}

@test "a topology that does not fit is refused" {
    recording 0,2,1,1 >r.csv
    refused 1 'it has no node b' r.csv --topology <(echo 'SwitchName=x Nodes=a')
    refused 2 "line 2: 'n[3-1]' is no list" r.csv --topology <(printf '\nSwitchName=x Nodes=n[3-1]')
    refused 2 'line 1: it has neither' r.csv --topology <(echo 'NodeName=a')
    refused 2 'in a circle' r.csv --topology <(printf 'SwitchName=%s\n' 'x Switches=y' 'y Switches=x')
    refused 2 'a number from 4 to 4096' r.csv --topology fat-tree:2
    refused 2 '--topology=nowhere' r.csv --topology nowhere
}

@test "Cray's MPICH_RANK_ORDER has a line of ranks for each node" {
    recording 0,2,9000,1 1,3,9000,1 >r.csv
    equal "$(lama traffic r.csv --format cray | grep -v '^#' | tr , '\n' | xargs -n2 | awk '{ print $1 + $2 }' | sort | xargs)" '2 4'
    equal "$(lama plan --nodes 2 --node 'pack:2 core:2 pu:1' --map nsch --format cray | grep -v '^#' | xargs)" '0,4,2,6 1,5,3,7'
    "$PATTERNS" halo 7 4 4 1 7 >shuffled
    refused 1 'does not say how many ranks a node has' shuffled --format cray
}

dumpi_rows() {
    local next before opposite pair
    for rank in 0 1 2 3; do
        next=$(((rank + 1) % 4)) before=$(((rank + 3) % 4)) opposite=$((rank ^ 2)) pair=$((rank ^ 1))
        printf "$rank %s\n" "$next 125" "$before 128" "$opposite 256" "$pair 512"
    done
    printf '%s\n' '3 0 1024' '0 2 1024' '2 3 1024' '3 1 2048' '1 3 2048' '0 1 4096' '2 0 8192'
    printf '%s\n' {0..3}' '{'0 13','1 23','2 33','3 43'}
}

@test "DUMPI's traces are read with their communicators and datatypes" {
    local traces=("$BATS_TEST_DIRNAME"/dumpi/*.txt) expected
    rows() { lama traffic --format csv "$@" | awk -F, 'NR > 1 && $3 { print $1, $2, $3 }'; }
    expected=$(dumpi_rows | awk '$1 != $2 { sum[$1 " " $2] += $3 } END { for (pair in sum) print pair, sum[pair] }' | sort)
    equal "$(rows "${traces[@]}")" "$expected"
    equal "$(rows "$BATS_TEST_DIRNAME/dumpi")" "$expected"
    equal "$(cat "${traces[@]}" | gzip | rows -)" "$expected"
    for rank in 0 1 2 3; do sed '/^MPI_Comm_rank ent/,/^MPI_Comm_rank ret/d' "${traces[rank]}" >run-2020.01.31-000$rank.txt; done
    equal "$(rows run-*)" "$expected"
    equal "$(field '[.ranks, .collective_bytes, .seconds > 0]' "${traces[@]}")" "[4,$((3 * (13 + 23 + 33 + 43))),true]"
}

@test "a trace of DUMPI's that cannot be read whole is refused" {
    cp "$BATS_TEST_DIRNAME"/dumpi/*.txt .
    refused 2 'trace of rank 1 is missing' ./*[023].txt
    refused 2 'two of DUMPI' ./*.txt ./*0.txt
    refused 2 'cut short' <(head -n 9 ./*0.txt)
    refused 2 "the size of datatype 99 is not known. Print the trace with 'dumpi2ascii -SX'" <(sed 's/datatype=2 /datatype=99 /' ./*0.txt)
    refused 2 'members of communicator 77 cannot be told' <(sed 's/Comm comm=4 /Comm comm=77 /' ./*0.txt)
    refused 2 "binary trace of DUMPI's" <(printf '\xff\xaa\xddDUMPI\0\0')
    sed -i 's/datatype=2 /datatype=99 /; $a Datatype 99 (user-defined-datatype) has size 1' ./*0.txt
    equal "$(field .bytes ./*.txt)" "$(field .bytes "$BATS_TEST_DIRNAME/dumpi")"
}

@test "a timeline gives each rank's waiting, a page, and a trace" {
    recording '#span,0,0,1000,0,-,1,8,1,-' '#span,0,1000,3000,3000,1,-,0,0,-' '#waited,0,1,3000' \
        '#span,1,0,4000,1000,*,-,0,0,-' '#waited,1,*,1000' >r.csv
    equal "$(field '.waiting[:2]' r.csv)" '[{"rank":0,"share":0.75,"for":{"1":3e-06}},{"rank":1,"share":0.25,"for":{"collectives":1e-06}}]'
    contains "$(lama traffic r.csv --format html)" '<td class="number">0<td class="number">75%' 'rank 1 75%' 'collectives 25%'
    equal "$(lama traffic r.csv --format trace | jq -c '[.traceEvents[] | select(.ph != "M") | [.name, .ts, .args.for // .args.to]]')" \
        '[["compute",0,null],["send",0,"rank 1"],["wait",1,"rank 1"],["compute and wait",0,"collectives"]]'
    refused 2 'line 3: the file is of 4 ranks' <(recording '#span,4,0,1,0,-,-,0,0,-')
    refused 1 'has no timeline' <(recording 0,1,1,1) --format trace
}
