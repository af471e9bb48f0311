# Real verbs, on software RoCE. A mebibyte is 1,024 of the device's packets.
# bats file_tags=slow
load ../mpi/mpi

setup_file() {
    need qemu-system-x86_64 cpio depmod
    export RESULTS=$BATS_FILE_TMPDIR
    build_programs "$RESULTS" loads windows absent peers
    "$BATS_TEST_DIRNAME/boot" v2 "$RESULTS" "$(printf '%q ' "$BATS_TEST_DIRNAME/rdma" --build "$BUILD" ${LAMA_SLURM:+--slurm "$LAMA_SLURM"})" 3>&- ||
        fail "$(tail -n 40 "$RESULTS/console")"
}

# moved NAME COUNTERS: the data was right, and came so over verbs. Sets `reads`, `writes` and `sends`.
moved() {
    local printed
    printed=$(<"$RESULTS/$1")
    contains "$printed" passed transports=rc_verbs/rxe
    [[ ! $2 ]] || equal "$(received "$printed")" "$2"
    read -r _ reads writes sends < <(tail -n 1 <<<"$printed")
}

@test "a few eager messages, and fragments, use no RDMA" {
    moved eager
    ((reads == 0 && writes < 100))
    moved fragments 'ucx fragments 1 1048576'
    ((reads == 0 && writes < 100))
}

@test "a get is an RDMA read" {
    moved get 'ucx get 5 5242880'
    ((reads >= 5 && writes < 100))
}

@test "a put is an RDMA write" {
    moved put 'ucx put 5 5242880'
    ((writes >= 5120))
}

@test "without the cache, writes are pipelined; memory from MPI_Alloc_mem is still read whole" {
    moved pipeline 'ucx rdma-fragments 20 5242880'
    ((writes >= 5120))
    moved allocated 'ucx get 5 5242880'
    ((reads >= 5 && writes < 100))
}

@test "a buffer that is mapped again at the same address arrives right" {
    for name in remapped small_cache; do
        moved $name 'ucx get 5 5242880'
        ((reads >= 5))
    done
}

@test "the cache keeps as much registered as it is told to" {
    pinned() { moved "pinned_$1" && awk '$1 == "KiB:" { print $2 }' "$RESULTS/pinned_$1"; }
    local unlimited limited off
    unlimited=$(pinned unlimited) limited=$(pinned 2M) off=$(pinned off)
    echo "$unlimited, $limited and $off KiB"
    ((unlimited >= 14 * 1024 && limited <= 6 * 1024 && off <= 4 * 1024))
}

@test "a read-only buffer arrives right" {
    moved read_only
}

@test "one-sided puts and gets are RDMA writes and reads" {
    moved window
    # Both ranks put 320,000 bytes into each of two windows, and get from each.
    ((reads >= 4 && writes >= 4 * 312))
}

@test "with the network's atomics, an accumulate is an RDMA read and a write" {
    moved atomics
    # Twenty times in each of four windows, with 20 runs.
    ((reads >= 80 * 20 && writes >= 80 * 20))
}

@test "short messages of a busy peer are RDMA writes, unless there are no rings" {
    local all
    moved no_rings
    all=$sends
    ((all >= 1200 && writes < 100))
    moved rings
    echo "# without rings $all sends; with them $sends sends and $writes writes" >&3
    ((writes > 300 && sends < all - 300))
}

@test "a single ring passes between two peers as each becomes the busier" {
    moved one_ring
    equal "$(grep -oP 'rank=0 ring-offers=\K\d+' "$RESULTS/one_ring")" 4
    ((writes > 300))
}

@test "idle connections close, and no message is lost" {
    moved closing
    lacks "$(<"$RESULTS/closing")" UCX
    equal "$(grep -c ' closed-connections=[1-9]' "$RESULTS/closing")" 4
}

@test "one long message is read through two ports, by their bandwidth" {
    local slow fast
    moved striped 'ucx get 5 5242880'
    equal "$(awk '$1 == "port" && $2 >= 5' "$RESULTS/striped" | wc -l)" 2
    read -r slow fast < <(xargs <"$RESULTS/striped.packets" | awk '{ print $3 - $1, $4 - $2 }')
    echo "# $slow packets on the slow port, and $fast on the fast one" >&3
    ((fast > 3 * slow && fast < 6 * slow))
    moved declined
    lacks "$(<"$RESULTS/declined")" UCX
}

@test "eager messages are spread over two ports, and keep their order" {
    moved spread
    [[ $(received "$(<"$RESULTS/spread")") == 'ucx eager '*' 300080' ]]
    equal "$(awk '$1 == "port" && $4 >= 50' "$RESULTS/spread" | wc -l)" 2
}

@test "a progress thread takes its core's other thread, unless a rank has that" {
    equal "$(grep threads: "$RESULTS/threads" | sort)" $'threads: 0 0 1\nthreads: 1 2 2\nthreads: 2 3 3'
}
