# MPI-IO. packaged.bats has HDF5 and PnetCDF, and record.bats and virtual.bats have their share.
load mpi

# The nodes keep the small file system, which is gone outside the sandbox.
setup_file() {
    export SMALL
    SMALL=$(mktemp -d /var/tmp/lama-small-XXXXXX)
    mount -t tmpfs -o size=1m small "$SMALL"
    cluster_start --node 'pack:1 core:4 pu:1' --nodes 2 || true
    umount "$SMALL"
    ln -s "$SMALL" "$FILES/home/small"
    build_programs "$FILES/bin" files file_model file_system faults large
}

setup() {
    rm -f "$FILES/home/data"
}

teardown_file() {
    cluster_stop
    rmdir "$SMALL"
}

@test "each function works alone, on one node and on two" {
    passes files -n1
    passes files -N1 -n4
    passes files -N2 -n3
}

@test "random views and accesses give what an array of bytes does" {
    passes file_model -n1
    passes file_model -N1 -n3 env SEED=2
    passes file_model -N2 -n4 env SEED=3
    passes file_model EAGER_LIMIT=0 CREDITS=0 -N2 -n2 env SEED=4
}

# bats test_tags=slow
@test "so do many more, and more ranks than an aggregator talks to at once" {
    for seed in 5 6 7; do PATIENCE=300 passes file_model -N2 -n$seed env SEED=$seed ROUNDS=500; done
    PATIENCE=300 passes file_model -N2 -n20 --overcommit env SEED=8 ROUNDS=60
}

@test "failures reach every rank with their cause, and the system gets only the calls that it should" {
    passes file_system -N1 -n2
    passes file_system -N2 -n4
}

@test "what a sync or a close has reported is there after a kill" {
    run ! mpi -N2 -n4 faults killed_after_writing
    for name in synced closed; do
        equal "$(fold -w4 "$FILES/home/$name" | uniq -c | xargs)" '100000 abcd'
    done
}

@test "a file of hints that cannot be read is named, and the program goes on" {
    run -0 as_user ROMIO_HINTS=absent files preallocation_never_shrinks_a_file
    contains "$output" 'the stored hints are left out' 'absent' 'No such file' passed
}

@test "virtual ranks use files" {
    passes file_model -N2 -n2 lama-vrun --ranks 5
    run -0 vrun -n2 lama-vrun --ranks 3 files each_form_moves_its_data_and_only_its_pointer a_registered_representation_converts \
        an_atomic_access_is_never_seen_in_part a_file_inherits_the_handler_of_no_file
    equal "$(count_lines "$output" passed)" 4
}

# bats test_tags=slow
@test "a write and a read have more than 2^31 bytes" {
    PATIENCE=300 run -0 as_user HUGE=yes srun --mpi=pmi2 -N1 -n2 large so_many_bytes_are_written_and_read
}
