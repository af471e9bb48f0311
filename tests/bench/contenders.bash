# Builds one benchmark for each MPI library, and takes samples for report. The script that sources this
# sets `parts`, has its usage in its first comment, and defines `play PART CONTENDER`.
# shellcheck shell=bash

here=$(dirname "$(readlink -f "$0")")
build=${LAMA_BUILD:-$here/../../build}
rounds=21 out=$build/bench prefixes=() contenders=()
declare -A programs=() launchers=() variables=()

# Reads the options, and starts the script again in a job on two nodes of the sandbox.
enter_sandbox() {
    local arguments=("$@")
    while (($#)); do
        case $1 in
        --rounds) rounds=$2 && shift ;;
        --only) parts=("$2") && shift ;;
        --out) out=$2 && shift ;;
        -*) sed -n '2,/^set /s/^# //p' "$0" >&2 && exit 2 ;;
        *) prefixes+=("$1") ;;
        esac
        shift
    done
    if [[ ! ${SANDBOX-} ]]; then
        "$here/../../contrib/setup" build sandbox bench
        exec "$here/../../contrib/sandbox" --build "$build" --node real --nodes 2 \
            salloc -Q -N2 --exclusive "$0" "${arguments[@]}"
    fi
    mkdir -p "$out"
    : >"$out/samples"
    : >"$out/errors"
    export OMPI_ALLOW_RUN_AS_ROOT=1 UCX_MEM_BISTRO_GRACE_DURATION=0 UCX_WARN_UNUSED_ENV_VARS=n
}

# enter NAME LAUNCHER VARIABLES COMPILER-ARGUMENT...
enter() {
    contenders+=("$1") programs[$1]=$out/$1 launchers[$1]=$2 variables[$1]=$3
    cc -O2 -D_GNU_SOURCE "$here/programs/timer.c" "${@:4}" -o "$out/$1"
}

# Its own point-to-point layer and UCX are two contenders.
enter_open_mpi() {
    enter "$1-ob1" pmix OMPI_MCA_pml=ob1 "${@:2}"
    enter "$1-ucx" pmix 'OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any' "${@:2}"
}

# enter_lama PROGRAM
enter_lama() {
    enter lama pmi2 '' "$here/programs/$1.c" -I"$here/../../comm/include" -I"$build" -L"$build/.libs" -Wl,-rpath,"$build/.libs" -lmpi
}

# enter_all PROGRAM
enter_all() {
    local source=$here/programs/$1.c prefix flags
    enter_lama "$1"
    read -ra flags < <(pkg-config --cflags --libs ompi-c) && enter_open_mpi openmpi "$source" "${flags[@]}"
    read -ra flags < <(pkg-config --cflags --libs mpich) && enter mpich pmi2 '' "$source" "${flags[@]}"
    for prefix in "${prefixes[@]}"; do
        flags=("$source" -I"$prefix/include" -L"$prefix/lib" "-Wl,-rpath,$prefix/lib" -lmpi)
        if [[ -e $prefix/bin/ompi_info ]]; then
            enter_open_mpi "$(basename "$prefix")" "${flags[@]}"
        else
            enter "$(basename "$prefix")" pmi2 '' "${flags[@]}"
        fi
    done
}

# sample PART CONTENDER 'SRUN-OPTION...' ARGUMENT...: each rank goes on one of the first two CPUs.
sample() {
    # shellcheck disable=SC2016,SC2086 # the task expands the one; the others are several words
    timeout 120 env ${variables[$2]} srun --mpi="${launchers[$2]}" --overcommit $3 \
        sh -c 'exec taskset -c $((SLURM_PROCID % 2)) "$@"' sh ${WRAPPER-} "${programs[$2]}" "${@:4}" 2>>"$out/errors" |
        awk -v part="$1" -v name="$2" 'NF == 3 { print part, name, $0 } $1 == "posix" { print part, $0 }' >>"$out/samples" || true
}

# Each goes first in turn, since what has run before changes a time.
play_all() {
    local part contender
    for ((round = 0; round < rounds; round++)); do
        for part in "${parts[@]}"; do
            for contender in "${contenders[@]}"; do play "$part" "$contender"; done
        done
        contenders=("${contenders[@]:1}" "${contenders[0]}")
    done
    "$here/report" "$out"
}
