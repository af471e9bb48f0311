# shellcheck shell=bash
# What the benchmarks of lama-vrun share.
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
build=${LAMA_BUILD:-$here/../../build}
# shellcheck source=timing.bash
source "$here/timing.bash"

# enter SANDBOX-ARGUMENT...: outside the sandbox, this takes the script's place.
enter() {
    if [[ ! ${SANDBOX-} ]]; then
        "$here/../../contrib/setup" build sandbox bench
        exec "$here/../../contrib/sandbox" --build "$build" --node real "$@"
    fi
    export LD_LIBRARY_PATH=$build/.libs
}

compile() {
    cc -O2 -D_GNU_SOURCE -I"$here/../../comm/include" -I"$build" "${@:2}" -L"$build/.libs" -lmpi -o "$1"
}

# launch NODES TASKS COMMAND...: each task on a CPU of its own, while there are enough.
launch() {
    # shellcheck disable=SC2016 # the task expands it
    srun --mpi=pmi2 --overcommit --no-kill -K0 "-N$1" "-n$2" \
        sh -c 'exec taskset -c $((SLURM_PROCID % $(nproc --all))) "$@"' sh "${@:3}" </dev/null
}
