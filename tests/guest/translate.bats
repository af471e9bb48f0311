# `lama translate` against the masks that the kernel shows for srun's tasks.
load guest

# bats test_tags=slow
@test "on a real node, srun gives each task the CPUs of its line's translation" {
    need qemu-system-x86_64 cpio depmod python3
    export RESULTS=$BATS_TEST_TMPDIR
    local trials=${LAMA_TRIALS:-30}
    GUEST_PATIENCE=$((300 + 30 * trials)) guest_sandbox v2 --plugstack /dev/null sh -c \
        "cd /mnt && LAUNCH_PATIENCE=90 salloc -Q --exclusive python3 -B '$ROOT/tests/old_lines/compare.py' \
             srun srun $trials ${LAMA_SEED:-1} real | tee counts"
    echo "# $(tail -n 1 "$RESULTS/counts")" >&3
    lacks "$(<"$RESULTS/counts")" WRONG
    ((2 * ($(tail -n 1 "$RESULTS/counts" | grep -oP '\d+(?= same)' | paste -sd+)) >= trials))
}
