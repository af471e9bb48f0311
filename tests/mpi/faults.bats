# A job that goes wrong ends promptly, with a status that is not 0, and names the rank.
load mpi

setup_file() {
    cluster_start --node 'pack:1 core:4 pu:1' --nodes 2
    build_programs "$FILES/bin" faults loads
}

# ends_with PART [SETTING=VALUE]... SRUN-ARGUMENT...
ends_with() {
    PATIENCE=30 run ! mpi "${@:2}"
    ((status != 124))
    contains "$output" "$1"
}

@test "a killed rank ends the job, even if nobody had talked to it" {
    ends_with 'rank 2 is lost' -N1 -n3 faults killed
    ends_with 'rank 1 is lost' -N2 -n2 faults killed
    ends_with 'rank 2 is lost' LINK=ucx -N1 -n3 faults killed
}

@test "so does one that exits without MPI_Finalize" {
    ends_with 'rank 2 is lost' -N1 -n3 faults exits
    ends_with 'rank 1 is lost' -N2 -n2 faults exits
}

@test "MPI_Abort and a fatal error end the job, under either launcher" {
    for launcher in pmi2 pmix; do
        ends_with 'rank 3: MPI_Abort is called with the code 7' --mpi=$launcher -N2 -n4 faults aborts
        ends_with 'rank 3: MPI_Send: invalid rank' --mpi=$launcher -N2 -n4 faults errs
    done
    run -7 as_user faults aborts
}

@test "a GPU's buffer gets a message, and the program's own crash gets none" {
    ends_with 'this library is not GPU-aware' -N1 -n2 faults sends_from_gpu
    ends_with 'this library is not GPU-aware' -N1 -n2 faults receives_on_gpu
    ends_with 'this library is not GPU-aware' -N2 -n2 faults receives_on_gpu
    ends_with 'Segmentation fault' -N1 -n2 faults touches_gpu
    lacks "$output" GPU-aware
}

# Starts a job that runs until it is stopped, and sets `client`.
start_endless() {
    PATIENCE=40 mpi "$@" faults endless &>"$BATS_TEST_TMPDIR/output" &
    client=$!
    has_started() { (($(grep -c running "$BATS_TEST_TMPDIR/output") == 2)); }
    eventually has_started
}

@test "a cut link ends the job" {
    local status=0
    start_endless PEER_TIMEOUT=2 -N2 -n2
    # The nodes no longer reach each other, but both still reach Slurm.
    for port in port1 port2; do as_root bridge link set dev $port isolated on; done
    wait $client || status=$?
    for port in port1 port2; do as_root bridge link set dev $port isolated off; done
    ((status != 0 && status != 124))
    grep -E 'lama-mpi: rank [01]: rank [01] is lost' "$BATS_TEST_TMPDIR/output"
}

@test "shared memory is the user's alone, has no name, and goes with the job even after SIGKILL" {
    local process inbox
    start_endless -N1 -n2
    process=$(awk '/running/ { print $2; exit }' "$BATS_TEST_TMPDIR/output")
    inbox=$(as_root find "/proc/$process/fd" -lname '*lama-inbox*')
    equal "$(as_root stat -L -c '%a %U' "$inbox")" '600 nobody'
    run ! as_root setpriv --reuid daemon --regid daemon --clear-groups head -c 1 "$inbox"
    equal "$(as_root ls "/proc/$process/root/dev/shm")" ''
    # shellcheck disable=SC2046 # a word for each rank
    as_root kill -KILL $(awk '/running/ { print $2 }' "$BATS_TEST_TMPDIR/output")
    wait $client || true
    equal "$(as_root sh -c 'cat /proc/[0-9]*/maps 2>/dev/null | grep -c lama-inbox')" 0
}

@test "a packet that breaks the protocol is refused" {
    for forgery in {0..7}; do
        ends_with 'rank 1: a packet that claims to be from rank 0 breaks the protocol' \
            -N1 -n2 env FORGERY="$forgery" faults forged
    done
}

@test "one of several tasks without a PMI fails, and a single one runs" {
    ends_with 'one of 2 tasks, but it has no PMI' --mpi=none -n2 loads small
    mpi --mpi=none -n1 loads flood
}

@test "a case that a test program does not have is a failure, and no other case runs" {
    run -2 as_user loads small smal
    contains "$output" "there is no case 'smal'" 'The cases are: deny small'
    lacks "$output" passed
    ends_with "there is no case 'smal'" -N1 -n2 loads smal
}

@test "a wrong setting is named" {
    ends_with 'LAMA_MPI_LINK=tcp: write one of: auto ucx' LINK=tcp -n2 loads small
    ends_with 'LAMA_MPI_EAGER_LIMIT=1M: write a number from 0 to 65536' EAGER_LIMIT=1M -n1 loads small
    ends_with 'LAMA_MPI_REGISTRATION_CACHE=lots' REGISTRATION_CACHE=lots -n1 loads small
    ends_with 'LAMA_MPI_EAGER=1: there is no such setting' EAGER=1 -n1 loads small
}

@test "the settings can be printed, and the manual has them all" {
    run -0 mpi SETTINGS=yes CREDITS=2M -n2 loads small
    equal "$(count_lines "$output" 'LAMA_MPI_CREDITS=2M (default 1M)')" 1
    # shellcheck disable=SC2046 # a word for each setting
    contains "$(<"$ROOT/docs/mpi.md")" $(grep -o '^LAMA_MPI_[A-Z_]*' <<<"$output")
}
