# Jobs that connect to each other, published names, and spawning.
load mpi

setup_file() {
    cluster_start --node 'pack:1 core:8 pu:1' --nodes 2
    build_programs "$FILES/bin" connections spawning
}

# together JOB...: runs the command lines side by side. Each must pass, and print nothing else.
together() {
    local job number jobs=()
    for job; do
        # shellcheck disable=SC2086 # several words
        PATIENCE=30 as_user SERVICE="first $BATS_TEST_NUMBER" SECOND_SERVICE=second $job \
            &>"$BATS_TEST_TMPDIR/${#jobs[@]}" </dev/null &
        jobs+=($!)
    done
    for number in "${!jobs[@]}"; do wait "${jobs[number]}" || echo "status $?" >>"$BATS_TEST_TMPDIR/$number"; done
    equal "$(for number in "${!jobs[@]}"; do cat "$BATS_TEST_TMPDIR/$number"; done)" "$(printf 'passed %s\n' "${@##* }")"
}

PMI2='srun -Q --mpi=pmi2'
PMIX='srun -Q --mpi=pmix'

@test "a server outlives its clients, which run under other launchers and on other nodes" {
    together "$PMI2 -N2 -n3 connections serves_twice" "$PMIX -w n1 -n2 connections visits" \
        'SERVICE=second connections visits'
}

@test "two jobs connect again after they have disconnected" {
    together "$PMIX -w n1 -n2 connections serves_twice" "$PMI2 -w n1 -n2 connections visits_twice"
    together 'connections serves_twice' 'connections visits_twice'
}

@test "two jobs meet through a third, and all end without disconnecting" {
    together "$PMI2 -w n1 -n2 connections is_first" "$PMIX -N2 -n3 connections is_second" \
        "$PMI2 -w n2 -n2 connections is_third"
}

@test "two processes join over their own socket" {
    together 'connections joins_as_listener' 'connections joins_as_caller'
}

@test "a connected job that dies ends the other" {
    as_user SERVICE=doomed srun --mpi=pmi2 -w n2 -n1 connections dies &>/dev/null &
    PATIENCE=30 run ! as_user SERVICE=doomed srun --mpi=pmi2 -w n1 -n2 connections waits_in_vain
    contains "$output" 'rank 0 of a connected job is lost'
    wait $! || true
}

@test "a port that is wrong, closed or silent is an error, and so is a wrong secret" {
    together "$PMI2 -N2 -n2 connections has_bad_ports" "$PMI2 -N1 -n2 connections needs_the_secret"
}

@test "names work under each launcher, are the user's alone, and go with their job" {
    local folder=$FILES/home/.lama-names
    together "$PMIX -N2 -n2 connections names_within_a_job"
    together "$PMI2 -N2 -n2 connections names_within_a_job"
    equal "$(stat -c %a "$folder") $(ls "$folder")" '700 '
    run ! as_user SERVICE=stale connections publishes_and_dies
    equal "$(stat -c %a "$folder"/*)" 600
    together 'SERVICE=stale connections finds_no_name'
}

@test "without a folder that is the user's own, only the launcher has names" {
    together "LAMA_NAMES=/nowhere $PMI2 -N2 -n2 connections names_within_a_job"
    run ! as_user LAMA_NAMES=/tmp connections names_within_a_job
    contains "$output" 'others can write to /tmp. Set LAMA_NAMES'
    need mpiexec.mpich
    together 'LAMA_NAMES=/nowhere mpiexec.mpich -n 2 connections names_within_a_job'
}

@test "Hydra spawns several commands, and children of children" {
    need mpiexec.mpich
    together 'mpiexec.mpich -usize 9 -n 2 spawning spawns_several' 'mpiexec.mpich -n 1 spawning grows'
    run -0 as_user mpiexec.mpich -n 1 spawning prints_its_application : -n 1 spawning prints_its_application </dev/null
    contains "$output" '0 is in application 0' '1 is in application 1'
}

@test "a spawn that cannot work is an error that says why" {
    run -0 mpi --mpi=pmix -n2 spawning fails_to_spawn spawning reports
    contains "$output" "PMIx cannot start more processes. Start it with MPICH's mpiexec"
    run -0 mpi -n2 spawning fails_to_spawn spawning reports
    contains "$output" 'PMI-2 cannot start more processes'
    run -0 as_user spawning fails_to_spawn spawning reports
    contains "$output" 'runs without a launcher'
    run -0 as_user lama-vrun --ranks 2 spawning fails_to_spawn spawning reports </dev/null
    contains "$output" 'without lama-vrun'
    need mpiexec.mpich
    run -0 as_user mpiexec.mpich -n 2 spawning fails_to_spawn no-such-program </dev/null
    contains "$output" 'there is no program no-such-program'
    run -0 as_user LAMA_MPI_CONNECT_TIMEOUT=1 mpiexec.mpich -n 1 spawning fails_to_spawn true </dev/null
    contains "$output" 'The command must start MPI'
}
