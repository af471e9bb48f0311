# bats file_tags=slow
load guest

setup_file() {
    translations >"$BATS_FILE_TMPDIR/table"
    guest_run v1 "$SCENARIOS translations"
}

@test "v1: on a whole node, each task has its cpuset and its memory, and cannot widen them" {
    check_whole_node
}

@test "v1: the other memory policies are the kernel's" {
    check_policies
}

@test "v1: -c gives the width, within all the job's CPUs" {
    check_width
}

@test "v1: on a shared node, tasks keep to the job's cores" {
    check_shared_node
}

@test "v1: specialised cores are left alone" {
    check_specialised_cores
}

@test "v1: two --exact steps side by side have separate cpusets" {
    check_side_by_side
}

@test "v1: a site can turn cpusets off" {
    check_site_without_cpusets
}

@test "v1: a default binds by affinity, unless the site says otherwise" {
    check_default
}

@test "v1: scancel ends every process, and no cgroup is left" {
    check_leftovers
}

@test "srun and mpirun give what the cookbook's translations say" {
    equal "$(<"$RESULTS/translations")" "$(translations | sed 's/.*|//; p')"
}
