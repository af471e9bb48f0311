load guest

setup_file() {
    guest_run v2 "$SCENARIOS forbidden_memory"
}

@test "v2: on a whole node, each task has its cpuset and its memory, and cannot widen them" {
    check_whole_node
}

@test "v2: the other memory policies are the kernel's" {
    check_policies
}

@test "v2: -c gives the width, within all the job's CPUs" {
    check_width
}

@test "v2: on a shared node, tasks keep to the job's cores" {
    check_shared_node
}

@test "v2: specialised cores are left alone" {
    check_specialised_cores
}

@test "v2: two --exact steps side by side have separate cpusets" {
    check_side_by_side
}

@test "v2: a site can turn cpusets off" {
    check_site_without_cpusets
}

@test "v2: a default binds by affinity, unless the site says otherwise" {
    check_default
}

@test "v2: scancel ends every process, and no cgroup is left" {
    check_leftovers
}

@test "v2: cores whose memory is not allowed use the nearest that is" {
    equal "$(tasks forbidden_memory)" "$(held bind:0 0-7 8-15)"
}
