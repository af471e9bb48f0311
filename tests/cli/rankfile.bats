load cli

# Core N has the CPUs N and N+8.
NODES=(--node 'pack:2 core:4 pu:2(indexes=2*8:1*2)' --hosts 'aa,bb.example.org')
SAMPLE=$'rank 0=bb slot=1:0-2\nrank 1=aa slot=0:0,1\nrank 2=+n1 slot=1-2\n'
PLACES='1:4-6,12-14 0:0-1,8-9 1:1-2,9-10'

places() {
    lama plan "${NODES[@]}" --rankfile ranks --format json "$@" | jq -r '[.ranks[] | "\(.node):\(.cpus)"] | join(" ")'
}

# wrong STATUS PART TEXT [ARGUMENT]...
wrong() {
    printf '%b' "$3" >ranks
    refused "$1" "$2" "${NODES[@]}" --rankfile ranks "${@:4}"
}

@test "each form of a slot" {
    while read -r expected slot; do
        echo "rank 0=aa $slot" >ranks
        equal "$slot $(places)" "$slot 0:$expected"
    done <<'END'
5,13 slot=5
1,3-4,9,11-12 slot=1,3-4
4,6,12,14 slot=1:0,2
4-7,12-15 slot=1:*
0,5,8,13 slot=0:0;1:1
0,5,8,13 slot=0:0,1:1
3-7,11-15 slot=1:*;3
5,13 slots=S1:C1
4-7,12-15 slot=S1
0-15 slot=S0,1
0-15 slot=*
2,13 cpus=2,13
0,2,4 cpus=0-4:2
END
}

@test "a file reads alike however it was saved" {
    saved() { cat >ranks && equal "$(places)" "$PLACES"; }
    saved <<<"$SAMPLE"
    printf '%s' "${SAMPLE%$'\n'}" | saved
    printf '%s' "${SAMPLE//$'\n'/$'\r\n'}" | saved
    printf '%s' "${SAMPLE//$'\n'/$'\r'}" | saved
    printf '\xef\xbb\xbf%s' "$SAMPLE" | saved
    iconv -t UTF-16 <<<"$SAMPLE" | saved
    tac <<<"$SAMPLE" | saved
    printf '# rank 7=x\n/* two\nlines */\n%s// end' "${SAMPLE//$'\n'/$' # a = b\n'}" | saved
    printf '\n \t\n%s' "${SAMPLE//$'\n'/$'\n\n'}" | saved
    sed 's/[=:,]/ & /g; s/^/\t /; s/$/  /; s/ slot/\tslot/' <<<"$SAMPLE" | saved
    sed 's/rank/RANK/; s/slot/Slot/; s/aa/user@AA.example.org/' <<<"$SAMPLE" | saved
}

@test "a missing or repeated rank is an error with its line" {
    wrong 2 'ranks, line 3: here is rank 2, but rank 1 is missing' 'rank 0=aa slot=0\n\nrank 2=aa slot=1'
    wrong 2 'line 1: here is rank 1, but rank 0 is missing' 'rank 1=aa slot=0'
    wrong 2 'line 4: rank 0 is on line 1 already' 'rank 0=aa slot=0\r\n/*\r\n*/\r\nrank 0=bb slot=1'
    wrong 1 'line 3: here is the last rank, so rank 3 of the 4 is missing' "$SAMPLE" -n 4
    wrong 2 'ranks has no rank' '# nothing\n'
}

@test "an unknown host or a CPU outside the allocation is an error with its line" {
    wrong 1 'line 2: the host a is unknown' 'rank 0=aa slot=0\nrank 1=a slot=1'
    wrong 1 'line 1: there is no host +n2' 'rank 0=+n2 slot=0'
    wrong 1 'line 1: there is no socket 2: aa has 2' 'rank 0=aa slot=2:0'
    wrong 1 'line 1: there is no core 4: that socket of aa has 4' 'rank 0=aa slot=0:3-4'
    wrong 1 'line 1: there is no core 8' 'rank 0=aa slot=8'
    wrong 1 'line 1: CPU 16 of aa is outside the allocation' 'rank 0=aa cpus=15-16'
    wrong 1 'line 1: core 3 of aa is outside the allocation, which has CPUs 0-2' 'rank 0=aa slot=2-3' --allowed 0-2
    wrong 1 'line 1: core 0 of that socket of aa is outside' 'rank 0=aa slot=1:0' --allowed 0-2
    wrong 1 'line 1: socket 1 of aa is outside' 'rank 0=aa slot=1:*' --allowed 0-2
}

@test "a line that is not a rank's is an error with its number" {
    for line in 'rank' 'rank x=aa slot=0' 'rank -1=aa slot=0' 'rank 1=aa' 'rank 1= slot=0' 'rank 1=aa slot=' \
        'rank 1=aa slot=2-1' 'rank 1=aa slot=0 1' 'rank 1=aa slot=1:' 'rank 1=+nx slot=0' 'rank 1=aa cpus=a' \
        'rank 1=aa slot=0 /* open' 'rank 99999999999=aa slot=0' 'aa slots=4'; do
        wrong 2 'ranks, line 2: ' "rank 0=aa slot=0\n$line"
    done
    refused 2 'cannot read absent' --rankfile absent
}

@test "-n takes the first ranks, and --smt and a partial allocation narrow what is named" {
    echo "$SAMPLE" >ranks
    equal "$(places -n 2 --smt 1)" '1:4-6 0:0-1'
    echo 'rank 0=aa slot=0:*' >ranks
    equal "$(places --allowed 1-7,10)" 0:1-3,10
    refused 2 'Leave out --map' --rankfile ranks --map socket
}

@test "its ranks get memory and devices like any others" {
    describe_node lumi-g
    printf 'rank 0=localhost slot=50\nrank 1=node0 slot=9\n' >ranks
    run -0 lama plan --node node.xml --rankfile ranks --gpu nearest --nic 'hsi*' --membind local --format csv
    equal "$output" 'rank,node,host,cpus,mems,gpus,nics
0,0,node0,"50,114","3",0,hsi0
1,0,node0,"9,73","0",5,hsi2'
}

@test "a plan that is written as a rankfile reads back the same" {
    for request in '--map node --bind 3c' '--map socket --bind h -n 32' '--smt 1' '--bind socket --cpus 1-6,9-14'; do
        # shellcheck disable=SC2086 # a request is several words
        set -- $request
        lama plan "${NODES[@]}" "$@" --format rankfile >ranks
        equal "$(lama plan "${NODES[@]}" --rankfile ranks)" "$(lama plan "${NODES[@]}" "$@")"
    done
}

@test "a host is the node of the same spelling, before any that differs by a domain" {
    printf 'rank %s slot=0\n' 0=n1 1=N1.b 2=n2.a 3=n3 4=127.0.0.1 >hosts
    equal "$(ranks_have node --node pu:1 --hosts n1.a,n1.b,n1,n2,n3.a --rankfile hosts)" '2 1 3 4 0'
    echo 'rank 0=192.0.2 slot=0' >hosts
    refused 1 'the host 192.0.2 is unknown' --node pu:1 --hosts 192.0.2.1 --rankfile hosts
}

@test "for lama exec, the host's name, localhost and +n0 are one host" {
    printf 'rank %s\n' "0=$HOSTNAME slot=0" '1=localhost slot=1' '2=+n0 slot=2' '3=127.0.1.1 slot=3' >hosts
    for rank in 0 1 2 3; do
        equal "$(env HWLOC_SYNTHETIC='core:4 pu:1' {PMI_RANK,MPI_LOCALRANKID}=$rank {PMI_SIZE,MPI_LOCALNRANKS}=4 \
            lama exec --rankfile hosts printenv LAMA_CPUS)" $rank
    done
}
