# Calls that do not wait for a rank that computes: short and cancelled sends, receives, and one-sided operations.
load mpi

setup_file() {
    cluster_start --node 'pack:1 core:4 pu:1' --nodes 2
    build_programs "$FILES/bin" unhindered absent first_contact
}

# unhindered [SETTING=VALUE]... SRUN-OPTION...: all cases, with a new folder for their flags.
unhindered() {
    passes unhindered "$@" env FLAGS="$(as_user mktemp -d)"
}

@test "short and cancelled sends do not wait within a node, from one sender or from several" {
    unhindered -N1 -n2 env MUST_CANCEL=1
    unhindered CREDITS=200000 -N1 -n4
}

@test "short and cancelled sends do not wait between nodes, up to TCP's eager limit" {
    unhindered -N2 -n2 env LONGEST=131072
    unhindered CREDITS=200000 -N2 -n3
}

# Over two devices, UCX's request to connect takes another way than the messages.
@test "the courier leaves alone a connection that is being made" {
    equal "$(mpi LINK=ucx -N1 -n3 env UCX_TLS=tcp first_contact 2>&1 | xargs)" '7 7'
}

# A message that its receiver may get from our memory cannot be taken back without it.
@test "short and cancelled sends do not wait in UCX's shared memory" {
    unhindered LINK=ucx RENDEZVOUS=put CREDITS=200000 -N1 -n2
}

@test "short and cancelled sends do not wait between virtual ranks" {
    local flags
    flags=$(as_user mktemp -d)
    passes unhindered CREDITS=200000 -N2 -n3 env FLAGS="$flags" lama-vrun --ranks 6 --balancer rotate </dev/null
}

@test "a receiver with nothing waiting takes a short message that is longer than the credits" {
    PATIENCE=20 mpi CREDITS=5000 -N1 -n2 unhindered fast_pairs
}

@test "the receiver still holds no more than the credits" {
    run -0 mpi COUNTERS=yes CREDITS=200000 -N1 -n2 unhindered fast_pairs pairs_past_a_backlog room_that_comes_later
    (($(grep -oP 'rank=0 .*most-unexpected-bytes=\K\d+' <<<"$output") <= 200000))
}

# absent [SETTING=VALUE]... SRUN-OPTION...
absent() {
    passes absent "$@" env FLAGS="$(as_user mktemp -d)"
}

@test "within a node, a receiver and an origin finish alone" {
    absent -N1 -n2
    absent -N1 -n4
}

@test "with a progress thread they do between nodes too, and without cross-memory access" {
    absent PROGRESS_THREAD=yes -N2 -n4 --distribution=cyclic
    absent PROGRESS_THREAD=yes CROSS_MEMORY=no -N1 -n2
}

@test "the network's atomics lock a window for near and far origins alike" {
    absent PROGRESS_THREAD=yes ATOMICS=network -N2 -n4 --distribution=cyclic
}

@test "a virtual rank that sleeps still hands its lock from one far origin to the next" {
    vrun -N2 -n2 env FLAGS="$(as_user mktemp -d)" lama-vrun --ranks 6 absent an_exclusive_lock_excludes
}

@test "virtual ranks refuse a progress thread" {
    run ! vrun PROGRESS_THREAD=yes -N1 -n1 lama-vrun --ranks 2 absent
    contains "$output" 'virtual ranks have no threads. Unset LAMA_MPI_PROGRESS_THREAD'
}
