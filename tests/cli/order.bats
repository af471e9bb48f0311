# --traffic and --grid: which rank gets which place.
load cli

PATTERNS=$BATS_TEST_DIRNAME/patterns
NODE='pack:2 l3:4 core:8 pu:1'

# off_node FILE NODES [ARGUMENT]...: in tenths of a percent.
off_node() {
    lama traffic "$1" --subtract-floor --node "$NODE" --nodes "${@:2}" --format json | jq '.crossing.node * 1000 | round'
}

places() {
    lama plan --format json "$@" | jq -r '.ranks[] | "\(.node):\(.cpus):\(.gpus)"'
}

@test "a stencil gets the cubes' share, shuffled or not" {
    "$PATTERNS" halo 7 16 16 16 >plain
    "$PATTERNS" halo 7 16 16 16 2731 >shuffled
    "$PATTERNS" halo 7 12 12 12 >twelve
    equal "$(off_node plain 64)" 400
    equal "$(off_node plain 64 --traffic plain)" 200
    equal "$(off_node shuffled 64 --traffic shuffled)" 200
    equal "$(off_node twelve 27 --traffic twelve)" 182
}

@test "a grid gets cubes on the nodes, and its last index is the fastest" {
    "$PATTERNS" halo 7 12 12 12 >twelve
    equal "$(off_node twelve 27 --grid 12x12x12)" 182
    # 64 of the 1,344 edges are cut in each of three planes.
    "$PATTERNS" halo 7 8 8 8 >eight
    equal "$(off_node eight 8 --grid 8x8x8)" 143
    equal "$(ranks_have node --node pu:4 --nodes 2 --grid 2x4)" '0 0 1 1 0 0 1 1'
    equal "$(ranks_have node --node pu:4 --nodes 2 --grid 4x2)" '0 0 0 0 1 1 1 1'
}

@test "applications come within 2% of the best known share" {
    local folder=${LAMA_CASES:-$ROOT/../shared}/traffic name nodes best
    # Shuffled models. The best is what cubes of 4x4x4 give, which awk adds up from the plain order.
    for case in 'lulesh 8 8 8 8' 'halo 27 8 8 4' 'halo 7 16 8 4'; do
        read -r name size x y z <<<"$case"
        "$PATTERNS" "$name" "$size" "$x" "$y" "$z" >model
        best=$(awk -F, -v x="$x" -v y="$y" '
            function cube(rank) { return int(rank % x / 4) " " int(int(rank / x) % y / 4) " " int(rank / x / y / 4) }
            NR > 1 { all += $3; if (cube($1) != cube($2)) cut += $3 }
            END { printf "%.0f", 1000 * cut / all }' model)
        awk -F, -v OFS=, -v n=$((x * y * z)) 'NR > 1 { $1 = $1 * 101 % n; $2 = $2 * 101 % n } 1' model >shuffled
        (($(off_node shuffled $((x * y * z / 64)) --traffic shuffled) * 100 <= best * 102)) || fail "$case"
    done

    # Real recordings are not part of the project, and count where they are at hand.
    [[ -d $folder ]] || return 0
    for case in lulesh-512:8:145 cns-256:4:264 mocfe-256:4:208 multigrid-256:4:318 fillboundary-1000:16:209 nekbone-256:4:94; do
        IFS=: read -r name nodes best <<<"$case"
        (($(off_node "$folder/$name.tsv.gz" "$nodes" --traffic "$folder/$name.tsv.gz") * 100 <= best * 102)) || fail "$name"
    done
}

@test "the few that talk among very many silent ranks are brought together" {
    # A ring of 256 ranks, far apart, fills four nodes, and so 4 of its edges are cut.
    for rank in {0..255}; do echo $((rank * 1021)),$(((rank + 1) % 256 * 1021)),10; done >ring
    equal "$(off_node ring 4096 -n 262144 --traffic ring)" 16
    # More talkers than half of the places: 3,072 pairs, and 2,048 silent ranks.
    seq 0 3071 | awk '{ print $1 "," $1 + 5000 ",10" }' >pairs
    equal "$(off_node pairs 128 -n 8192 --traffic pairs)" 0
    equal "$(places --node "$NODE" --nodes 128 -n 8192 --traffic pairs | sort -u | wc -l)" 8192
}

@test "heavy talkers share a node, then a socket, then a cache" {
    # Ranks R and R+8 talk the most, then R and R+4, then R and R+2.
    for rank in {0..15}; do printf "$rank,%s\n" $((rank ^ 8)),1000000 $((rank ^ 4)),1000 $((rank ^ 2)),1; done >nested
    run -0 lama traffic nested --node 'pack:2 l3:2 core:2 pu:1' --nodes 2 --traffic nested --format json
    equal "$(jq -c '.bytes as $all | .crossing | [.node, .socket, .l3cache] | map(. * $all | round)' <<<"$output")" '[0,16,16016]'
}

@test "the places stay the same, and so does the result, on unequal nodes and with GPUs" {
    "$PATTERNS" halo 27 5 3 2 7 >traffic
    describe_node lumi-g
    for request in '--node pu:7 --node pu:20 --allowed 3-15 --node pu:12 --map node' '--node node.xml --nodes 2 --map gpu' \
        '--node pu:4 --oversubscribe --nodes 3'; do
        # shellcheck disable=SC2086 # a request is several words
        set -- $request
        equal "$(places "$@" --traffic traffic | sort)" "$(places "$@" -n 30 | sort)"
        equal "$(places "$@" --traffic traffic)" "$(places "$@" --traffic traffic)"
        [[ $(places "$@" --traffic traffic) != "$(places "$@" -n 30)" ]]
    done
}

@test "unequal nodes each get the clique of their size" {
    for a in {0..9}; do for b in {0..9}; do
        if ((a % 5 == b % 5 || (a % 5 > 0 && b % 5 > 0 && (a % 5 < 4) == (b % 5 < 4)))); then echo "$a,$b,100"; fi
    done; done >cliques
    equal "$(ranks_have node --node pu:2 --node pu:6 --node pu:2 --traffic cliques | sed 's/2/0/g')" '0 1 1 1 0 0 1 1 1 0'
}

@test "the order is never worse than the plain one, and leaves one alone that it cannot beat" {
    for seed in {1..20}; do
        awk -v seed="$seed" 'BEGIN { srand(seed); for (i = 0; i < 200; i++) print i % 40 "," (i + int(rand() ^ 4 * 40)) % 40 "," int(rand() * 1e12) }' >random
        crossing() { lama traffic random --node 'pack:2 core:3 pu:1' --nodes 7 --format json "$@" | jq -c '[.crossing[]]'; }
        equal "$(jq -n "$(crossing --traffic random) <= $(crossing)")" true
    done
    equal "$(places --node "$NODE" --nodes 2 --grid 128)" "$(places --node "$NODE" --nodes 2)"
}

@test "100,000 sparse ranks take memory in proportion to their pairs" {
    "$PATTERNS" halo 7 50 50 40 7919 >large
    (ulimit -v 400000 && (($(off_node large 1563 --traffic large) < 300)))
}

@test "a pattern that does not suit the job is refused" {
    echo 0,5,1 >few
    equal "$(places --node pu:8 -n 8 --traffic few | wc -l)" 8
    refused 1 'few has 6 ranks, and the job 4. Give -n 6' --node pu:8 -n 4 --traffic few
    refused 1 '2x3 has 6 ranks, and the job 8' --node pu:8 -n 8 --grid 2x3
    for grid in 8x 0x4 x 4.5 99999x99999 1x1x1x1x1x1x1x1x1; do refused 2 'as in 8x8x4' --grid $grid; done
    refused 2 'both order the ranks' --grid 2 --traffic few
}
