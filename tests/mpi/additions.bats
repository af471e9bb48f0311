# What MPI 4.0 to 5.0 added to messages, collectives, types and communicators.
load mpi
load ../conda

setup_file() {
    cluster_start --node 'pack:1 core:8 pu:1' --nodes 2
    build_programs "$FILES/bin" forms large partitions additions hardware
}

all_pass() {
    for program in forms large partitions additions; do passes $program "$@"; done
}

@test "alone, on one node and on two" {
    all_pass -n1
    all_pass -N1 -n4
    all_pass -N2 -n2 --mpi=pmix
    all_pass -N2 -n9
}

@test "partitions need no eager message" {
    passes partitions EAGER_LIMIT=0 CREDITS=0 -N2 -n3
}

@test "MPICH 5 passes the same cases of the forms and of the large counts" {
    conda_environment mpich=5
    for program in forms large; do
        cc -I"$CONDA/include" "$BATS_TEST_DIRNAME"/programs/{$program,harness}.c -L"$CONDA/lib" -Wl,-rpath,"$CONDA/lib" -lmpi -o "$FILES/bin/$program-mpich"
        run -0 as_user ANY_MPI=yes "$program-mpich"
    done
}

# bats test_tags=slow
@test "a message and a reduction have more than 2^31 elements" {
    for nodes in 1 2; do
        PATIENCE=300 run -0 as_user HUGE=yes srun --mpi=pmi2 -N$nodes -n2 large so_many_elements_travel_and_are_reduced
    done
}

# split NODES RESOURCE CPUS...: a rank on each list of CPUs, of a machine with two packages of a core each.
split() {
    # shellcheck disable=SC2016 # for each task
    mpi "-N$1" "--ntasks-per-node=$((($# - 2) / $1))" bash -c 'resource=$1; shift $((1 + SLURM_PROCID))
        HWLOC_THISSYSTEM=1 HWLOC_SYNTHETIC="pack:2 core:1 pu:1" exec taskset -c "$1" hardware "$resource"' - "${@:2}"
}

@test "ranks that split by different resources do not wait for each other" {
    # shellcheck disable=SC2016 # for each task
    run -0 mpi -N1 -n3 bash -c 'shift $((SLURM_PROCID % 2)); exec taskset -c 0 hardware "$1"' - machine pu
    equal "$output" '0/2 1/1 0/2 machine true'
}

@test "a communicator is split by the hardware that its ranks are bound within" {
    taskset -c 0 true && taskset -c 1 true || skip 'this needs the CPUs 0 and 1'
    equal "$(split 1 hwloc://Package 0 1 0 0,1)" '0/2 1/1 0/2 - hwloc://Package true'
    equal "$(split 2 core 0 0 0 1)" '0/2 0/2 2/1 3/1 core true'
    equal "$(split 2 mpi_shared_memory 0,1 1 0 1)" '0/2 0/2 2/2 2/2 mpi_shared_memory false'
    equal "$(split 1 abacus 0 0)" '- - abacus true'
    equal "$(split 2 unguided 0 1 0 1)" '0/2 0/2 2/2 2/2 hwloc://Machine true'
    equal "$(split 1 unguided 0 1 1)" '0/1 1/2 1/2 hwloc://Package true'
    equal "$(split 1 unguided 1 1)" '- - none true'
    equal "$(split 2 mpi://WORLD 0 1)" '0/2 0/2 none true'
    equal "$(split 1 mpi://SELF 0 0)" '0/1 1/1 none true'
}
