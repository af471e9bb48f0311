# A guest whose second socket has no memory, and whose Slurm confines neither devices nor memory.
# bats file_tags=slow
load guest

setup_file() {
    GUEST_MEMORY=one guest_run v2 'far_memory whole leftovers' SANDBOX_CONSTRAIN_DEVICES=no
}

@test "cores with no memory of their own use the nearest node" {
    equal "$(tasks far_memory | cut -d' ' -f1,3)" $'0-7 bind:0\n8-15 bind:0'
}

# Through 24.11.0 all tasks share one cgroup here; later releases give each its own.
@test "where tasks share a cgroup, each keeps its own mask, and the report says what holds it" {
    equal "$(tasks whole | cut -d' ' -f1 | paste -sd ' ')" '0-1 8-9 2-3 10-11 4-5 12-13 6-7 14-15'
    if [[ $(tasks whole | head -n 1) == *0-15 ]]; then
        contains "$(<"$RESULTS/whole")" 'tasks are bound by affinity'
    else
        [[ ${LAMA_SLURM-} ]]
        contains "$(<"$RESULTS/whole")" 'tasks are bound by cpuset cgroups'
    fi
    check_leftovers
}
