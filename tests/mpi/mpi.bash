# shellcheck shell=bash
# Builds the test programs against the library, and runs them in the sandbox.
load ../cluster/cluster

# build_programs FOLDER NAME...: with the library beside them, where the jobs' user can read it.
build_programs() {
    local name
    cp -P "$BUILD"/.libs/libmpi*.so* "$1"
    for name in "${@:2}"; do
        # shellcheck disable=SC2016 # for the dynamic linker
        cc -O1 -g -D_GNU_SOURCE -I"$ROOT/comm/include" -I"$ROOT" "$ROOT"/tests/mpi/programs/{"$name",harness}.c \
            -L"$1" -lmpi -Wl,-rpath,'$ORIGIN' -o "$1/$name" &
    done
    for name in "${@:2}"; do wait -n; done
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
