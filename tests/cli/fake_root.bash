# shellcheck shell=bash
# A made-up /sys and /proc for HWLOC_FSROOT, with the kernel's files as its drivers write them.

# put FILE TEXT
put() {
    mkdir -p "root/${1%/*}"
    printf '%b\n' "$2" >"root/$1"
}

# numa_node NUMBER MASK CPUS
numa_node() {
    put "sys/devices/system/node/node$1/cpumap" "$2"
    put "sys/devices/system/node/node$1/cpulist" "$3"
    put "sys/devices/system/node/node$1/meminfo" "Node $1 MemTotal: 1048576 kB"
}

# pci_function BUS PACKAGE CLASS VENDOR DEVICE: prints its folder.
pci_function() {
    local folder=sys/devices/pci0000:$1/0000:$1:00.0
    put "$folder/local_cpus" "$(package_mask "$2")"
    put "$folder/class" "0x${3}00"
    put "$folder/vendor" "0x$4"
    put "$folder/device" "0x$5"
    mkdir -p root/sys/bus/pci/devices
    ln -s "../../../${folder#sys/}" root/sys/bus/pci/devices/
    echo "$folder"
}

package_mask() {
    printf %x $((((1 << CORES) - 1) << CORES * $1))
}

# fake_root CORES: two packages of so many, in the test's own folder.
fake_root() {
    CORES=$1
    cd "$BATS_TEST_TMPDIR" || return
    put proc/cpuinfo ''
    put sys/devices/system/cpu/online "0-$((2 * CORES - 1))"
    for ((cpu = 0; cpu < 2 * CORES; cpu++)); do
        put sys/devices/system/cpu/cpu$cpu/topology/core_id $cpu
        put sys/devices/system/cpu/cpu$cpu/topology/physical_package_id $((cpu / CORES))
        put sys/devices/system/cpu/cpu$cpu/topology/core_cpus $((1 << cpu))
        put sys/devices/system/cpu/cpu$cpu/topology/package_cpus "$(package_mask $((cpu / CORES)))"
    done
    export HWLOC_FSROOT=$PWD/root HWLOC_COMPONENTS=-x86
}
