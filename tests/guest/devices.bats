# A guest with real PCI devices under each socket, and with high-bandwidth memory. Its hwloc has no
# vendor's library, so the GPUs are found by their class alone.
# bats file_tags=slow
load guest

setup_file() {
    guest_devices 0 0:gpu 0:gpu 0:nic 1:gpu 1:nic
    GPUS=3 GUEST_MEMORY=fast guest_run v2 'fast_memory ordinary_memory devices nics other_launchers'
}

@test "membind=hbm is the kernel's policy, on the memory that the firmware says is fast" {
    equal "$(tasks fast_memory | cut -d' ' -f1,3)" $'0-7 bind:2\n8-15 bind:3'
    equal "$(tasks ordinary_memory | cut -d' ' -f1,3)" $'0-7 bind:0\n8-15 bind:1'
}

@test "under a device cgroup, ranks sit near the step's GPUs, which they count from 0" {
    # Slurm chooses the other job's core.
    local -A expected=([0-1]=$'2-7 1,2 0 0\n8-15 1,2 1 1' [8-9]=$'0-7 1,2 0 0\n10-15 1,2 1 1')
    equal "$(tasks devices)" "${expected[$(sed -n 's/^held //p' "$RESULTS/devices")]}"
}

@test "each socket's rank gets the NIC below it" {
    equal "$(paste -sd ' ' "$RESULTS/nics")" '0 1'
}

@test "srun's options, mpirun's rankfile and lama exec give the plan's masks" {
    equal "$(tasks other_launchers | cut -d' ' -f1,3)" '0,2,4 bind:0
8,10,12 bind:1
0,2,4 default
8,10,12 default
0,2,4 prefer:0
8,10,12 prefer:1'
}
