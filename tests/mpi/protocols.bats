# Which protocol and which link carry a message, as the counters tell.
load mpi

setup_file() {
    cluster_start --node real --nodes 6
    build_programs "$FILES/bin" loads costs peers
}

# carried EXPECTED [SETTING=VALUE]... SRUN-ARGUMENT...
carried() {
    run -0 mpi COUNTERS=yes "${@:2}"
    equal "$(received "$output")" "$1"
}

NEAR=(-N1 -n2 loads)
FAR=(-N2 -n2 loads)

@test "short messages are eager, up to the limit" {
    carried 'ucx fragments 5 5000' EAGER_LIMIT=999 RENDEZVOUS=fragments "${FAR[@]}" small
    run -0 mpi COUNTERS=yes EAGER_LIMIT=1000 "${NEAR[@]}" small
    [[ $(received "$output") == 'shm eager '*' 5000' ]]
}

@test "between nodes, a long message is one get, one put, or fragments; and UCX uses TCP" {
    carried 'ucx get 5 5242880' RENDEZVOUS=get "${FAR[@]}" large
    contains "$output" 'rank=0 endpoints=1' 'transports=tcp/eth0'
    equal "$(grep -o 'transports=.*' <<<"$output" | sort -u)" transports=tcp/eth0
    carried 'ucx put 5 5242880' RENDEZVOUS=put "${FAR[@]}" large
    carried 'ucx fragments 1 1048576' "${FAR[@]}" scattered
}

@test "over TCP, which has no RDMA, it is fragments unless told otherwise" {
    carried 'ucx fragments 5 5242880' "${FAR[@]}" large
}

@test "with the registration cache off, it is a pipeline, but for memory from MPI_Alloc_mem" {
    carried 'ucx rdma-fragments 20 5242880' RENDEZVOUS=get REGISTRATION_CACHE=off RDMA_FRAGMENT=256k "${FAR[@]}" large
    carried 'ucx get 5 5242880' RENDEZVOUS=get REGISTRATION_CACHE=off RDMA_FRAGMENT=256k "${FAR[@]}" allocated
}

@test "within a node, each side copies half, and UCX is not opened" {
    carried $'shm get 5 2621440\nshm put 5 2621440' "${NEAR[@]}" large
    contains "$output" transports=none
    carried 'ucx get 5 5242880' LINK=ucx "${NEAR[@]}" large
}

@test "where the kernel denies cross-memory access, from the start or later, fragments take over" {
    carried 'shm fragments 5 5242880' CROSS_MEMORY=no "${NEAR[@]}" large
    run -0 mpi COUNTERS=yes "${NEAR[@]}" deny large
    [[ $(received "$output") == 'shm fragments '*' 5242880' ]]
    run -0 mpi COUNTERS=yes "${NEAR[@]}" denied_later
    contains "$(received "$output")" 'shm fragments 10 5242880'
}

@test "memory from MPI_Alloc_mem is copied without the kernel, is reused, and does without its arena" {
    need strace
    run -0 mpi "${NEAR[@]::2}" strace -qq -f -e trace=process_vm_readv,process_vm_writev -e signal=none loads allocated
    # Each rank reads the other's cookie.
    equal "$(count_lines "$output" process_vm_)" 2
    mpi "${NEAR[@]}" allocated_again
    mpi "${NEAR[@]}" allocated_further
    mpi "${NEAR[@]::2}" prlimit --fsize=1000000 loads allocated
}

@test "remapped and read-only buffers arrive right" {
    for nodes in 1 2; do
        run -0 mpi RENDEZVOUS=get -N$nodes -n2 loads remapped read_only
        equal "${lines[*]}" 'passed remapped passed read_only'
    done
}

@test "several ports are used where UCX finds them" {
    local node
    for node in 1 2; do
        as_root sh -ec "ip link add second$node master bridge up type veth peer name eth1 netns n$node
            ip -n n$node address add 10.78.0.$node/24 dev eth1; ip -n n$node link set eth1 up"
    done
    run -0 as_user LAMA_MPI_COUNTERS=yes UCX_MAX_EAGER_RAILS=2 srun --mpi=pmi2 "${FAR[@]}" large scattered
    as_root sh -c 'ip link delete second1; ip link delete second2'
    contains "$(grep 'rank=0 endpoints' <<<"$output")" tcp/eth0 tcp/eth1
}

@test "100,000 Isends are received last first, behind a barrier, within the credits" {
    local most
    for nodes in 1 2; do
        PATIENCE=200 run -0 mpi COUNTERS=yes CREDITS=256k -N$nodes -n2 loads flood
        most=$(grep -oP 'rank=1 .*most-unexpected-bytes=\K\d+' <<<"$output")
        ((most > 200000 && most <= 262144))
        equal "$(received "$output" | awk '{ bytes += $4 } END { print bytes }')" 6400000
    done
    as_user loads flood
}

@test "a rank in MPI_Finalize still serves the others, under either launcher" {
    for launcher in pmi2 pmix; do
        for nodes in 1 2; do
            for name in late_cancel late_receive; do PATIENCE=20 mpi --mpi=$launcher -N$nodes -n2 loads $name; done
        done
    done
}

@test "under a limit on the size of files, shared memory is refused and kills nobody" {
    mpi "${NEAR[@]::2}" prlimit --fsize=1000000 loads shared_window_too_large
    run ! mpi "${NEAR[@]::2}" prlimit --fsize=1000 loads small
    contains "$output" 'cannot make shared memory: File too large'
}

@test "endpoints open on first use" {
    run -0 mpi COUNTERS=yes -N1 -n16 --overcommit costs nothing
    equal "$(grep -c ' endpoints=[01] ' <<<"$output")" 16
}

@test "idle connections close, and open again when they are needed" {
    run -0 mpi COUNTERS=yes IDLE_TIMEOUT=1 -N6 -n6 peers idle_connections_close_and_open_again
    equal "$(grep -c ' closed-connections=[5-9]$' <<<"$output")" 6
    lacks "$output" UCX
}

# bats test_tags=slow
@test "no message is lost while its connection closes" {
    run -0 mpi COUNTERS=yes IDLE_TIMEOUT=1 RENDEZVOUS=get -N6 -n6 env ROUNDS=18 peers messages_cross_the_closing
    equal "$(count_lines "$output" closed-connections=)" 6
    lacks "$output" UCX
}

# TCP only imitates the writes. The guest has real ones.
@test "a ring for short messages goes to whoever is busiest" {
    run -0 mpi COUNTERS=yes RDMA_RINGS=1 -N4 -n4 peers the_busiest_peer_changes
    [[ $output =~ 'rank=0 ring-offers='([0-9]+)' ring-packets='([0-9]+) ]]
    ((BASH_REMATCH[1] == 6 && BASH_REMATCH[2] > 3000))
}

@test "MPI_Init takes the same requests and memory for 100,000 ranks as for 200" {
    local small large
    cc "$BATS_TEST_DIRNAME/programs/pmi_simulator.c" -o "$FILES/bin/pmi_simulator"
    compile "$ROOT"/tests/bench/programs/{growth,timer}.c -L"$BUILD/.libs" -lmpi -Wl,-rpath,/run/sandbox/bin -o "$FILES/bin/growth"
    for own in 100 157; do
        read -ra small < <(as_user pmi_simulator $own 200 100 growth init | xargs)
        read -ra large < <(as_user pmi_simulator $((own + 99800)) 100000 100 growth init | xargs)
        echo "${small[*]}; ${large[*]}"
        equal "${large[3]} ${large[4]}" "requests ${small[4]}"
        ((large[2] > 0 && large[2] - small[2] < 100))
    done
}

@test "a waiting rank sleeps" {
    for nodes in 1 2; do mpi -N$nodes -n2 loads idle; done
}

# bats test_tags=slow
@test "a message of over 2 GiB arrives within a node" {
    PATIENCE=200 mpi "${NEAR[@]}" huge
}

# bats test_tags=slow
@test "a message of over 2 GiB arrives between nodes, by each protocol" {
    for way in get put fragments; do PATIENCE=200 mpi RENDEZVOUS=$way "${FAR[@]}" huge; done
    PATIENCE=200 mpi RENDEZVOUS=put REGISTRATION_CACHE=off "${FAR[@]}" huge
}

@test "Debian's NetPIPE runs unmodified under a map, on one node and across two" {
    need NPmpich2
    for nodes in 1 2; do
        for mode in '' -i -a -S; do
            run -0 as_user LD_LIBRARY_PATH=/run/sandbox/bin LAMA_MPI_COUNTERS=yes srun --mpi=pmi2 -N$nodes -n2 \
                --lama-map=node NPmpich2 $mode -n 5 -p 0 -u 2000000 -o /dev/null
            contains "$(received "$output")" "$( ((nodes == 1)) && echo shm get || echo ucx fragments)"
            [[ $mode == -i ]] || contains "$output" '1572864 bytes'
            [[ $mode != -i ]] || (($(count_lines "$output" 'Integrity check passed') > 30))
            lacks "$output" failed
        done
    done
}
