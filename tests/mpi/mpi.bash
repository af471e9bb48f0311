# shellcheck shell=bash
# Builds the test programs against the library, and runs them in the sandbox.
load ../cluster/cluster

# Compiles each program once in a run of bats, however many files use it.
COMPILED=$BATS_RUN_TMPDIR/mpi-programs

compile() {
    cc -O1 -g -D_GNU_SOURCE -I"$ROOT/comm/include" -I"$BUILD" -I"$ROOT" "$@"
}

# build_programs FOLDER NAME...: with the library beside them, where the jobs' user can read it.
build_programs() {
    local name compiler compilers=() sources=$ROOT/tests/mpi/programs
    mkdir -p "$COMPILED"
    [[ -e $COMPILED/harness.o ]] || compile -c "$sources/harness.c" -o "$COMPILED/harness.o"
    for name in "${@:2}"; do
        [[ ! -e $COMPILED/$name ]] || continue
        # shellcheck disable=SC2016 # for the dynamic linker
        compile "$sources/$name.c" "$COMPILED/harness.o" -L"$BUILD/.libs" -lmpi -Wl,-rpath,'$ORIGIN' -o "$COMPILED/$name" &
        compilers+=($!)
    done
    for compiler in "${compilers[@]}"; do wait "$compiler"; done
    cp -P "$BUILD"/.libs/libmpi*.so* "$1"
    for name in "${@:2}"; do cp "$COMPILED/$name" "$1"; done
}

# mpi [SETTING=VALUE]... SRUN-ARGUMENT...: a job, with LAMA_MPI_ before each setting.
mpi() {
    local settings=()
    while [[ $1 == [A-Z]*=* ]]; do settings+=("LAMA_MPI_$1") && shift; done
    as_user "${settings[@]}" srun --mpi=pmi2 "$@"
}

# passes PROGRAM [SETTING=VALUE]... SRUN-OPTION...: all its cases, and nothing but their names.
passes() {
    local printed order='cat'
    [[ $* != *rotate* ]] || order='sort' # the lines of a rank that moves reach srun by two ways
    printed=$(mpi "${@:2}" "$1" 2>&1) || fail "$* failed:" "$printed" || return
    equal "$(grep -Ev '^(type|digest):' <<<"$printed" | sed 's/^passed //' | $order)" \
        "$(grep -oP '(?<!define )CASE\(\K\w+' "$ROOT/tests/mpi/programs/$1.c" | $order)"
}

# The counters of what rank 1 received, but for empty messages: "LINK PROTOCOL PIECES BYTES" a line.
received() {
    sed -nE '/ bytes=0$/d; s/^lama-mpi: rank=1 link=(\S+) protocol=(\S+) pieces=(\S+) bytes=/\1 \2 \3 /p' <<<"$1"
}

# vrun [SETTING=VALUE]... SRUN-OPTION... lama-vrun ...: a job without input, so that rank 0 can move.
vrun() {
    mpi "$@" </dev/null
}
