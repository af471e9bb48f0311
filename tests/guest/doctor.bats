# lama doctor on two real NUMA domains, under cgroup v2. Each scenario has the JSON of a job with a
# fault, and then that of the same job with the advice in the place of its cause.
# bats file_tags=slow
load guest

setup_file() {
    build_patient "$BATS_FILE_TMPDIR/patient"
    guest_run v2 'doctor_unbound doctor_crosses_numa doctor_remote_memory'
}

# The findings before and after. Emulation is too slow for the ranks to fill the node.
before_and_after() {
    findings "$(grep -v '^s[a-z]*: ' "$RESULTS/$1")" | sed -E 's/ ?idle-cpus:[0-9,]* ?//' | paste -sd /
}

@test "unbound is found, and is gone after its advice" {
    equal "$(before_and_after doctor_unbound)" unbound:0,1/
}

@test "crosses-numa is found, and is gone after its advice" {
    equal "$(before_and_after doctor_crosses_numa)" crosses-numa:0,1/
}

@test "remote-memory is found, and is gone after its advice" {
    equal "$(before_and_after doctor_remote_memory)" remote-memory:1/
}
