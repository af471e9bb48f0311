# Sessions, and what works outside MPI_Init and MPI_Finalize.
load mpi

setup_file() {
    cluster_start --node 'pack:1 core:4 pu:1' --nodes 2
    build_programs "$FILES/bin" sessions
}

# lives CASE LAUNCHER...: it passes, and nothing else is printed.
lives() {
    equal "$("${@:2}" sessions "$1" 2>&1 </dev/null || echo "status $?")" "passed $1"
}

@test "sessions open again, and before, beside and after the world, under each launcher" {
    for life in again_and_again before_and_beside_the_world after_the_world; do
        lives $life as_user
        lives $life mpi -N1 -n3
        lives $life mpi -N2 -n3
        lives $life mpi -N2 -n3 --mpi=pmix
    done
    lives after_the_world mpi -N1 -n3 --mpi=pmix
    need mpiexec.mpich
    lives after_the_world as_user mpiexec.mpich -n 3
    lives again_and_again as_user mpiexec.mpich -n 3
}

@test "a session opens while a neighbour is still leaving the last" {
    compile -shared -fPIC "$BATS_TEST_DIRNAME/programs/late_leaver.c" -o "$FILES/lib/late_leaver.so"
    lives after_the_world mpi -N1 -n3 --mpi=pmix env LD_PRELOAD=/run/sandbox/lib/late_leaver.so
}

@test "one rank may have a session alone, and a forked child may exit" {
    lives in_one_rank_only mpi -N2 -n3
    lives forks mpi -N1 -n2
}

@test "threads have sessions of their own, but cannot open the first beside a funneled world" {
    lives in_two_threads mpi -N1 -n2
    lives beside_a_funneled_world mpi -N1 -n2
}

@test "a rank that fails after its session does not wait for the others" {
    run ! mpi -N1 -n2 sessions fails_between_sessions
    contains "$output" 'exit code 3'
}

@test "process sets give communicators, which have their session's buffer" {
    for life in process_sets communicators_from_groups buffers; do lives $life mpi -N2 -n5; done
}

@test "infos, error handlers and codes work outside MPI, and errors find their handler" {
    lives objects_outlast_mpi mpi -n2
    lives error_handlers as_user
    lives errs_early_and_late as_user LAMA_MPI_INITIAL_ERRHANDLER=mpi_errors_return
    run ! as_user sessions errs_early_and_late
    contains "$output" 'MPI_Info_set: invalid info'
    run ! as_user sessions aborts_through_self
    contains "$output" 'MPI_Type_size: invalid datatype'
    run ! as_user sessions calls_after_its_session
    contains "$output" 'MPI_Type_size is called before MPI_Init, and outside any session'
}

@test "a job with only sessions is counted and recorded" {
    run -0 mpi COUNTERS=yes -n2 env LAMA_RECORD=sessions.csv sessions buffers
    contains "$output" 'rank=1 endpoints'
    grep -E '^0,1,300000,1$' "$FILES/home/sessions.csv"
}

@test "virtual ranks have sessions, which move with them" {
    for life in before_and_beside_the_world after_the_world communicators_from_groups objects_outlast_mpi; do
        lives $life mpi -n2 env IS_VIRTUAL=1 lama-vrun --ranks 3
    done
    run -0 vrun -N2 -n2 lama-vrun --ranks 4 --balancer rotate --report sessions moves
    contains "$output" 'passed moves' '4 ranks'
    lacks "$output" stays
}
