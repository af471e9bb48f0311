# Communicators, collectives and windows: that they are right, and what they cost.
load mpi

setup_file() {
    cluster_start --node 'pack:1 core:80 pu:1' --nodes 4
    build_programs "$FILES/bin" collectives reductions communicators windows costs boards
}

all_pass() {
    for program in collectives reductions communicators windows; do passes $program "$@"; done
}

@test "on one node, for one, two, three and six ranks" {
    for ranks in 1 2 3 6; do all_pass -N1 "-n$ranks"; done
}

# bats test_tags=slow
@test "on one node, for the other numbers of ranks up to nine" {
    for ranks in 4 5 7 8 9; do all_pass -N1 "-n$ranks"; done
}

@test "on several nodes, with the ranks in blocks or in turns" {
    all_pass RENDEZVOUS=get -N2 -n2 # with the link's puts and gets
    all_pass -N3 -n7 --distribution=block
    all_pass -N2 -n5 --distribution=cyclic --mpi=pmix
}

@test "over ucx within a node, and without cross-memory access" {
    all_pass LINK=ucx -N1 -n4
    all_pass CROSS_MEMORY=no -N1 -n4
}

# bats test_tags=slow
@test "for more ranks" {
    for ranks in 13 16 35; do PATIENCE=300 all_pass -N3 "-n$ranks"; done
}

@test "a sum has the same bits in every run" {
    for _ in 1 2 3; do mpi -N2 -n7 reductions rounding_is_the_same_everywhere; done >"$BATS_TEST_TMPDIR/runs"
    equal "$(grep digest "$BATS_TEST_TMPDIR/runs" | uniq -c | awk '{ print $1 }')" 3
}

@test "in shared memory, for a few ranks and for a tree of them" {
    for ranks in 2 5 11 16; do passes boards -N1 "-n$ranks"; done
    all_pass -N1 -n10
}

@test "virtual ranks add in the same order on one node and on three" {
    for nodes in 1 3; do
        vrun -N$nodes -n3 lama-vrun --ranks 22 boards sums_follow_a_binary_tree roots_run_ahead_of_a_slow_rank communicators_come_and_go
    done
}

ALL=barrier,bcast,reduce,allreduce,allgather,alltoall

@test "within a node, they send nothing once their shared memory is set up" {
    pieces() { mpi COUNTERS=yes -N1 -n12 costs "$1" 2>&1 | grep -oP 'pieces=\K\d+' | awk '{ sum += $1 } END { print sum }'; }
    # A rank that has waited long is woken by a packet, which is no message.
    equal "$(pieces $ALL,$ALL,$ALL)" "$(pieces $ALL,$ALL)"
}

# crossings SRUN-ARGUMENT...: the messages and bytes that came from other nodes.
crossings() {
    PATIENCE=200 vrun COUNTERS=yes "$@" 2>&1 | awk -F '[ =]' '$5 == "ucx" { pieces += $9; bytes += $11 } END { print pieces, bytes }'
}

# The second time, they are in shared memory. In the order of ALL, with 8 bytes each, that is 8, 3, 3, 8, 9 and 12 messages; and 0, 24, 24, 64,
# 3 * 512 and 64 * 48 * 8 bytes.
@test "of 64 ranks on four nodes, only the leaders use the network" {
    local with without
    for launch in '--ntasks-per-node=16 --distribution=cyclic' '--ntasks-per-node=2 lama-vrun --ranks 64'; do
        # shellcheck disable=SC2086 # several words
        read -ra with < <(crossings -N4 $launch costs $ALL,$ALL) && read -ra without < <(crossings -N4 $launch costs nothing)
        equal "$((with[0] - without[0])) $((with[1] - without[1]))" "$((2 * 43)) $((2 * 26224))"
    done
}

@test "a peer on the node takes no descriptor" {
    equal "$(mpi -N1 -n12 costs descriptors | sort -u)" 0
}

# most FIELD LINK SRUN-ARGUMENT...: the largest sum of pieces or bytes that any rank received.
most() {
    mpi COUNTERS=yes "${@:3}" 2>&1 | awk -F '[ =]' -v field="$1" -v link="$2" '
        $5 == link { sum[$3] += field == "pieces" ? $9 : $11 }
        END { for (rank in sum) if (sum[rank] > most) most = sum[rank]; print most + 0 }'
}

@test "of 50 ranks, none gets more messages than six rounds bring" {
    for name in barrier bcast reduce allreduce scan gather scatter alltoall; do
        pieces=$(most pieces shm -N1 -n50 costs $name)
        ((pieces >= 1 && pieces <= 6)) || fail "$name: $pieces"
    done
    # A round's arc is two messages where it passes the last rank.
    for name in allgather reduce_scatter; do
        pieces=$(most pieces shm -N1 -n50 costs $name)
        ((pieces >= 6 && pieces <= 12)) || fail "$name: $pieces"
    done
}

@test "nobody gets more than twice the bytes of a long reduction" {
    for name in reduce allreduce; do
        bytes=$(most bytes shm -N1 -n16 costs $name 1048576)
        ((bytes > 1048576 && bytes < 2 * 1048576)) || fail "$name: $bytes"
    done
}

@test "between two nodes, one message goes each way at most" {
    for name in barrier bcast reduce allreduce; do
        run -0 mpi COUNTERS=yes -N2 -n8 --distribution=cyclic costs $name
        equal "$(grep -oP 'link=ucx .*pieces=\K\d+' <<<"$output" | paste -sd ' ')" \
            "$([[ $name == bcast || $name == reduce ]] && echo 1 || echo 1 1)"
    done
}

@test "a rank's memory grows with its peers, and hardly with the job" {
    local small large
    read -ra small < <(mpi -N1 -n16 costs ring | sort -n | tail -n 1)
    read -ra large < <(PATIENCE=200 mpi -N1 -n160 --overcommit costs ring | sort -n | tail -n 1)
    echo "# heap and inboxes: ${small[*]} at 16 ranks, ${large[*]} at 160" >&3
    equal "${small[1]} ${large[1]}" '3 3'
    ((large[0] - small[0] <= 32 * (160 - 16)))
}

@test "a reduction on MPI_BOTTOM reaches from the lowest addresses to the stack" {
    compile -no-pie "$ROOT"/tests/mpi/programs/{reductions,harness}.c -L"$BUILD/.libs" -lmpi -Wl,-rpath,/run/sandbox/bin -o "$FILES/bin/fixed"
    for randomly in env 'setarch -R'; do
        # shellcheck disable=SC2086 # several words
        mpi -N1 -n4 $randomly fixed absolute_addresses_may_span_the_address_space
    done
}
