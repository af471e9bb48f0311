# The library's semantics, over each link and each protocol.
load mpi

setup_file() {
    cluster_start --node 'pack:1 core:8 pu:1' --nodes 2
    build_programs "$FILES/bin" messages types model errors threads
}

all_pass() {
    for program in messages types model errors; do passes $program "$@"; done
}

@test "over self" {
    all_pass -n1
}

@test "over shm, under pmi2 and pmix" {
    all_pass -N1 -n2
    all_pass -N1 -n5 --mpi=pmix
}

@test "over shm, without cross-memory access" {
    all_pass CROSS_MEMORY=no -N1 -n3
}

@test "over ucx within a node, and to oneself" {
    all_pass LINK=ucx -N1 -n3 --mpi=pmix
    all_pass LINK=ucx -n1
}

@test "over ucx between nodes, under pmi2 and pmix" {
    all_pass -N2 -n2
    all_pass -N2 -n2 --mpi=pmix
}

@test "over all three links at once, in an arbitrary distribution" {
    printf 'n2\nn1\nn1\nn2\nn1\n' >"$FILES/home/hosts"
    for launcher in pmi2 pmix; do
        passes model -n5 --distribution=arbitrary --nodelist=./hosts --mpi=$launcher
    done
    passes messages -N2 -n4 --lama-map=node
}

passes_with_each_rendezvous() {
    local setting nodes
    for setting in RENDEZVOUS={get,put,fragments} 'RENDEZVOUS=put REGISTRATION_CACHE=off RDMA_FRAGMENT=16k'; do
        for nodes in 1 2; do
            # shellcheck disable=SC2086 # there may be several settings
            passes "$1" EAGER_LIMIT=8k $setting -N$nodes -n2
        done
    done
}

@test "with each kind of rendezvous" {
    passes_with_each_rendezvous messages
}

# bats test_tags=slow
@test "the model holds with each kind of rendezvous" {
    passes_with_each_rendezvous model
}

@test "with hardly any credit, and with tiny fragments" {
    passes model CREDITS=100 FRAGMENT=999 -N2 -n4
    passes model EAGER_LIMIT=0 CREDITS=0 -N1 -n3
    passes types EAGER_LIMIT=0 FRAGMENT=67 -N1 -n2
}

@test "with ranks that sleep at once" {
    passes model SPIN_MICROSECONDS=0 AWAKE_MICROSECONDS=0 -N2 -n4
}

@test "sixteen ranks share two cores" {
    passes model -N2 -n16
    passes model -N1 -n16 --overcommit
}

@test "datatypes have MPICH's bounds, envelopes and bytes" {
    need mpicc.mpich
    mpicc.mpich -O1 -D_GNU_SOURCE "$BATS_TEST_DIRNAME"/programs/{types,harness}.c -o "$FILES/bin/types-mpich"
    as_user ANY_MPI=yes types-mpich random_types_pack_and_travel_alike >"$BATS_TEST_TMPDIR/theirs"
    as_user types random_types_pack_and_travel_alike >"$BATS_TEST_TMPDIR/ours"
    equal "$(wc -l <"$BATS_TEST_TMPDIR/ours")" 1501
    diff "$BATS_TEST_TMPDIR"/{theirs,ours}
}

@test "many threads call at once, over each link" {
    passes threads -n1
    passes threads -N1 -n2
    passes threads -N2 -n3 --mpi=pmix
    passes threads SPIN_MICROSECONDS=0 AWAKE_MICROSECONDS=0 -N2 -n3
}

# bats test_tags=slow
@test "the threads are clean under ThreadSanitizer" {
    local layout
    LAMA_TARGET=libmpi.la "$ROOT/contrib/build" "$BUILD/threads" --with-ucx --with-pmi2 'CFLAGS=-g -O1 -fsanitize=thread'
    mkdir "$FILES/threads"
    cp -P "$BUILD"/threads/.libs/libmpi.so* "$FILES/threads"
    # shellcheck disable=SC2016 # for the dynamic linker
    compile -fsanitize=thread "$BATS_TEST_DIRNAME"/programs/{threads,harness}.c -L"$FILES/threads" -lmpi \
        -Wl,-rpath,'$ORIGIN' -o "$FILES/threads/run"
    for layout in '-N1 -n1' '-N1 -n3' '-N2 -n3'; do
        # UCX is not instrumented, so the sanitizer would miss its locks. It needs the classic address space.
        # shellcheck disable=SC2086 # two options
        run -0 as_user TSAN_OPTIONS=ignore_noninstrumented_modules=1 UCX_MEM_EVENTS=n srun --mpi=pmi2 $layout setarch -R /run/sandbox/threads/run
        equal "$(grep -cv '^passed' <<<"$output") $(grep -c '^passed' <<<"$output")" '0 9'
    done
}

# bats test_tags=slow
@test "the suite is clean under AddressSanitizer and UBSan" {
    local programs=(messages types model errors collectives reductions communicators windows)
    # These are the arguments of contrib/check. Any others would clean its build and make it again.
    "$ROOT/contrib/build" "$BUILD/sanitized" --enable-werror --with-slurm --with-ucx --with-pmi2 --with-metis --with-openmpi --with-mpich \
        ${LAMA_SLURM:+"--with-slurm=$LAMA_SLURM"} 'CFLAGS=-g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all'
    mkdir "$FILES/sanitized"
    BUILD=$BUILD/sanitized build_programs "$FILES/sanitized" "${programs[@]}"
    for program in "${programs[@]}"; do
        as_user srun --mpi=pmi2 -N2 -n5 env ASAN_OPTIONS=detect_leaks=0,allocator_may_return_null=1 UCX_MEM_EVENTS=n \
            LD_PRELOAD="$(cc -print-file-name=libasan.so)" "/run/sandbox/sanitized/$program" >/dev/null
    done
}

# bats test_tags=slow
@test "the model holds for many seeds" {
    for seed in {2..25}; do
        as_user LAMA_SEED="$seed" srun --mpi=pmi2 -N2 -n$((2 + seed % 5)) model
    done
}
