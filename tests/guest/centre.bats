# The centre of tests/centre on two slurmd under cgroup v2, with ConstrainCores, ConstrainDevices and
# ConstrainRAMSpace. Every task is held against what the kernel says of it.
# bats file_tags=slow
load guest
load ../centre/centre

setup_file() {
    need qemu-system-x86_64 cpio depmod python3
    export RESULTS=$BATS_FILE_TMPDIR
    centre_describe "$RESULTS"
    centre_steps real 6 >"$RESULTS/steps"
    cp "$CENTRE/observe" "$RESULTS/"
    cat >"$RESULTS/run" <<'END'
install /mnt/observe "$SANDBOX/bin/"
cd "$TMPDIR" || exit
user() { STEP_PATIENCE=200 setpriv --reuid nobody --regid nogroup --init-groups "$@"; }
user sh -c "$(cat /mnt/steps)" >/mnt/log
{
    user salloc -Q -N2 --exclusive srun -n2 --lama-omp --lama-membind=local --cpu-bind=map_cpu:9 observe
    user salloc -Q -wn1 --exclusive srun -n2 --lama-omp --cpu-bind=mask_cpu:0xf00,0xf00 observe
} >/mnt/own-binding 2>&1
echo 'relaunch = no' >"$SANDBOX/etc/lama.conf"
user srun -N1 -n2 --exclusive --gpus-per-node=4 --gpu-bind=closest --lama-map=gpu observe >/mnt/locked 2>&1
true
END
    guest_devices 1 1:gpu 1:gpu 0:gpu 0:gpu
    GUEST_PATIENCE=$((900 + 40 * ${LAMA_TRIALS:-0})) guest_sandbox v2 "${CENTRE_OPTIONS[@]//$RESULTS//mnt}" bash /mnt/run
}

# seen FILE FIELD...: those fields of each task, in the order of the ranks.
seen() {
    local IFS='|'
    grep '^task' "$1" | sort -V | while read -r line; do grep -oP " (${*:2})=\K\S*" <<<"$line" | paste -sd /; done | paste -sd ' '
}

@test "every step of the series is right, or refused for a true reason" {
    centre_judge real "$RESULTS/node.xml" "$RESULTS/log"
}

@test "tasks have their cpusets on both nodes" {
    awk '/^step/ { step++ } step == 1' "$RESULTS/log" >"$BATS_TEST_TMPDIR/step"
    equal "$(seen "$BATS_TEST_TMPDIR/step" host cpuset)" "$(echo n{1,2}/0-1 n{1,2}/8-9 n{1,2}/2-3 n{1,2}/10-11 n{1,2}/4-5 n{1,2}/12-13 n{1,2}/6-7 n{1,2}/14-15)"
}

@test "with --gpu-bind=closest and the map gpu, each task's CPUs, memory and GPU agree" {
    local node='8-11/bind:1/0 12-15/bind:1/1 0-3/bind:0/2 4-7/bind:0/3'
    awk '/^step/ { step++ } step == 2' "$RESULTS/log" >"$BATS_TEST_TMPDIR/step"
    equal "$(seen "$BATS_TEST_TMPDIR/step" cpuset policy visible)" "$node $node"
}

@test "memory and OpenMP follow the user's own --cpu-bind" {
    equal "$(seen "$RESULTS/own-binding" host affinity policy threads)" \
        'n1/8-11/default/2 n1/9/bind:1/1 n1/8-11/default/2 n2/9/bind:1/1'
}

@test "where srun cannot take the binding of GPUs from Slurm, the step says so" {
    contains "$(<"$RESULTS/locked")" 'Slurm locks each task to the GPUs near the CPUs that Slurm chose'
    lacks "$(<"$RESULTS/locked")" 'task rank'
}
