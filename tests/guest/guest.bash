# shellcheck shell=bash
# What must hold on real topology, under either version of cgroups. The guest numbers the two
# threads of core N as 2N and 2N+1, and has cores 0-3 on its first socket.
load ../common

SHAPE='pack:2 [numa] core:4 pu:2'
export SCENARIOS='whole policies width shared specialised side_by_side without_cpusets default default_with_cpusets leftovers'

# guest_devices SOCKET SOCKET:gpu|nic...: puts these on the PCI buses of the next guest. The bus of the
# first socket named comes first.
guest_devices() {
    local socket slot=0 device
    DEVICES=()
    for socket in 0 1; do
        DEVICES+=(-device "pxb-pcie,id=bus$socket,bus=pcie.0,bus_nr=$((socket == $1 ? 64 : 128)),numa_node=$socket")
    done
    for device in "${@:2}"; do
        DEVICES+=(-device "pcie-root-port,id=port$((++slot)),bus=bus${device%:*},chassis=$slot,addr=$slot")
        case $device in
        *gpu) DEVICES+=(-blockdev "null-co,node-name=disk$slot" -device "virtio-blk-pci,bus=port$slot,drive=disk$slot,class=0x0302") ;;
        *nic) DEVICES+=(-device "virtio-net-pci,bus=port$slot,romfile=") ;;
        esac
    done
}

# guest_sandbox v1|v2 SANDBOX-ARGUMENT...: runs the sandbox in a guest whose /mnt is $RESULTS.
guest_sandbox() {
    "$ROOT/tests/guest/boot" "$1" "$RESULTS" "$(printf '%q ' env SANDBOX_PATIENCE=240 "${SANDBOX_VARIABLES[@]}" \
        "$ROOT/contrib/sandbox" --build "$BUILD" ${LAMA_SLURM:+--slurm "$LAMA_SLURM"} --node real \
        --cgroup "$1" --conf MessageTimeout=60 "${@:2}")" "${DEVICES[@]}" 3>&- || fail "$(tail -n 40 "$RESULTS/console")"
}

# guest_run v1|v2 SCENARIOS [VARIABLE=VALUE for the sandbox]
# GPUS gives Slurm so many.
guest_run() {
    local SANDBOX_VARIABLES=("${@:3}") scenarios
    need qemu-system-x86_64 cpio depmod
    export RESULTS=$BATS_FILE_TMPDIR
    read -ra scenarios <<<"$2"
    guest_sandbox "$1" --gpus "${GPUS:-0}" --site /dev/null --conf AllowSpecResourcesUsage=yes \
        "$ROOT/tests/guest/scenarios" "${scenarios[@]}"
}

# The tasks' lines of a scenario, as "MASK CPUSET POLICY WIDENED", in the order of the ranks.
tasks() {
    grep '^[0-9]' "$RESULTS/$1" | sort -n --stable | cut -d' ' -f2- | grep . || cat "$RESULTS/$1"
}

# held POLICY MASK...: the lines of tasks that cannot leave their masks.
held() {
    for mask in "${@:2}"; do echo "$mask $mask $1 $mask"; done
}

# The same for the masks that `lama plan` gives on the CPUs that the scenario's job had.
held_as_planned() {
    local allowed
    allowed=$(sed -n 's/^CPU_IDs=//p' "$RESULTS/$1")
    [[ $allowed && $allowed != 0-15 ]] || fail "the job should own part of the node: $(<"$RESULTS/$1")"
    # shellcheck disable=SC2046 # a word for each mask
    held default $(lama plan --node "$SHAPE" --allowed "$allowed" --format json "${@:2}" | jq -r '.ranks[].cpus')
}

check_whole_node() {
    equal "$(tasks whole)" "$(paste -d '\n' <(held bind:0 0-1 2-3 4-5 6-7) <(held bind:1 8-9 10-11 12-13 14-15))"
    contains "$(<"$RESULTS/whole")" 'tasks are bound by cpuset cgroups' \
        '[n1] MCW rank 1 bound to socket 1[core 4[hwt 0-1]]: [../../../..][BB/../../..] memory 1'
}

check_policies() {
    equal "$(tasks policies)" "$(held prefer:0 0,2 && held interleave:0-1 0-15 && held prefer:1 8,10)"
}

check_width() {
    equal "$(tasks width)" "$(held default 0-3 8-11)"
}

check_shared_node() {
    equal "$(tasks shared)" "$(held_as_planned shared -n 4 --map socket)"
    equal "$(tasks shared | wc -l)" 4
}

check_specialised_cores() {
    equal "$(tasks specialised)" "$(held_as_planned specialised -n 6 --map socket --mppr 1:c)"
    equal "$(tasks specialised | wc -l)" 6
}

check_side_by_side() {
    equal "$(tasks side_by_side | sort -n)" "$(held default 0-3 4-7 8-11 12-15)"
}

check_site_without_cpusets() {
    equal "$(tasks without_cpusets)" '0-1 0-15 default 0-15'
    contains "$(<"$RESULTS/without_cpusets")" 'tasks are bound by affinity'
}

check_default() {
    equal "$(tasks default)" $'0-1 0-15 default 0-15\n8-9 0-15 default 0-15'
    contains "$(<"$RESULTS/default")" 'tasks are bound by affinity'
    equal "$(tasks default_with_cpusets)" "$(held default 0-1 8-9)"
}

check_leftovers() {
    equal "$(grep -E '^(before|after)' "$RESULTS/leftovers")" $'before: 4\nafter: 0 cgroups:  nodes: idle'
}
