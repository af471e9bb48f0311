# Whatever a user or a node does, no job hangs and (in teardown) no node drains.
# shellcheck disable=SC2016 # variables in single quotes are for the job's shell
load cluster

setup_file() {
    need lstopo-no-graphics
    lstopo-no-graphics --input 'pack:2 core:4 pu:2' --of xml "$BATS_FILE_TMPDIR/node.xml"
    echo 'probe-timeout = 3' >"$BATS_FILE_TMPDIR/lama.conf"
    cluster_start --node "$BATS_FILE_TMPDIR/node.xml" --nodes 2 --site "$BATS_FILE_TMPDIR/lama.conf"
}

setup() {
    install -m 644 "$BATS_FILE_TMPDIR/node.xml" "$FILES/etc/n2.xml"
}

# Runs an srun's options and command stand-alone, under salloc and under sbatch. Each must end with
# the status STATUS, as a pattern, and print PART.
# in_every_way STATUS PART [VARIABLE=VALUE] SRUN-ARGUMENTS
in_every_way() {
    local line="env $3 srun $4 2>&1 && echo status 0 || echo status \$?" printed
    for printed in "$(user_script "${line/srun/srun -N2}")" "$(as_user salloc -Q -N2 --exclusive bash -c "$line")" \
        "$(batch "$line" -N2 --exclusive)"; do
        # shellcheck disable=SC2053 # the status is a pattern
        [[ ${printed##*status } == $1 ]] || fail "the status is not $1:" "$printed"
        contains "$printed" "$2"
    done
}

FAILED='@(1|137|143)'
shopt -s extglob

@test "the plugin exports only SPANK's symbols" {
    run -0 nm --dynamic --defined-only --format=just-symbols "$BUILD/.libs/spank_lama.so"
    contains "$output" slurm_spank_task_init plugin_name
    equal "$(grep -vE '^(slurm_spank_|plugin_(name|type|version)$|spank_plugin_version$)' <<<"$output")" ''
}

@test "a forged option variable is checked by srun, and ignored by the node" {
    in_every_way 1 '--lama-map=junk' SLURM_SPANK__SLURM_SPANK_OPTION_lama_lama_map=junk where
    in_every_way 0 'n2 unbound' _SLURM_SPANK_OPTION_lama_lama_map=junk where
    # To sbatch itself, so that they reach the batch step.
    as_user _SLURM_SPANK_OPTION_lama_lama_bind=junk SLURM_LAMA_TICKET=junk sbatch --output=forged.out --wrap=where
    eventually queue_is_empty
    contains "$(<"$FILES/home/forged.out")" unbound
}

@test "a ticket in the user's environment is dropped" {
    in_every_way 0 'n2 unbound' 'SLURM_LAMA_TICKET=1=0,0,0,0,0,0' where
}

@test "a forged ticket that does reach the node is checked again there" {
    local forge='SLURM_LAMA_ROLE=inner SLURM_LAMA_TICKET'
    in_every_way "$FAILED" 'is damaged' "$forge=junk" where
    in_every_way "$FAILED" 'longer than the limit of 4096' "$forge=1=0,0,0,0,0,0\\;map=\$(printf %0100000d 0)" where
    in_every_way "$FAILED" '--lama-cpus=0-99999999999' "$forge=1=0,0,0,0,0,0\\;cpus=0-99999999999" where
    in_every_way "$FAILED" 'no rank fits' "$forge=1=0,16777216,0,0,0,0" where
    in_every_way "$FAILED" 'not the one that srun planned' "$forge=1=0,0,0,0,0,0 SLURM_LAMA_DIGESTS=x" where
}

@test "a forged line cannot get into the node's log" {
    run ! as_user SLURM_LAMA_ROLE=inner SLURM_LAMA_TICKET=$'1=0,0,0,0,0,0;map=x\nforged %n' srun true
    contains "$(<"$FILES/log/n1.log")" 'map=x\x0aforged %n'
    equal "$(grep -c ^forged "$FILES/log/n1.log")" 0
}

@test "the job's HWLOC_ variables mean nothing to the node" {
    in_every_way 0 '3 n2 8-9' 'HWLOC_XMLFILE=/etc/passwd HWLOC_SYNTHETIC=pu:1 HWLOC_THISSYSTEM=1' \
        '-n4 --lama-map=node --lama-mppr=1:s where'
}

@test "a node whose topology does not load fails requests, and no other step" {
    echo '<topology version="2.0"><object' >"$FILES/etc/n2.xml"
    in_every_way 1 'n2: hwloc cannot discover' '' '-n4 --lama-map=node where'
    in_every_way "$FAILED" 'lama: n2: hwloc cannot discover' '' '-n2 -m cyclic --lama-map=node sleep 100'
    in_every_way 0 'n2 unbound' '' '-n2 where'
}

@test "without a request, the plugin loads no topology" {
    need strace
    # How often a step on n2 opens the node's description. Slurm itself may.
    count_loads() {
        as_root bash -c 'strace -fqq -e trace=openat -P /run/sandbox/etc/n2.xml -o trace -p "$1" &
            until grep -q "TracerPid:.[1-9]" "/proc/$1/status"; do sleep 0.02; done
            srun -w n2 "${@:2}" true; kill $!; wait; grep -c n2.xml trace' - "$(slurmd_of n2)" "$@" || true
    }
    local without_plugin
    mv "$FILES/etc/plugstack.conf" "$FILES/etc/plugstack.off"
    without_plugin=$(count_loads)
    mv "$FILES/etc/plugstack.off" "$FILES/etc/plugstack.conf"
    equal "$(count_loads)" "$without_plugin"
    equal "$(count_loads --lama-map=core)" $((without_plugin + 1))
}

@test "a damaged node cache is passed over" {
    local step='srun -n4 --lama-map=node where' cache='$TMPDIR/lama-$UID/*-$SLURM_JOB_ID.0'
    for damage in "truncate -s 40 $cache" "sed -i 's/0-15/0-7/' $cache" "head -c 999 /dev/urandom | tee $cache" \
        "m=\$(echo $cache); rm \$m; mkfifo \$m" 'chmod 777 $TMPDIR/lama-$UID' 'export TMPDIR=/proc'; do
        run -0 as_user salloc -Q -N2 --exclusive bash -ec "$step >/dev/null; { $damage; } >/dev/null; $step"
        equal "$(grep '^[0-9]' <<<"$output" | in_rank_order)" 'n1:0-1 n2:0-1 n1:8-9 n2:8-9'
        as_root rm -rf "/run/sandbox/tmp/lama-$(id -u nobody)"
    done
}

@test "the node cache of another job is passed over" {
    local caches='$TMPDIR/lama-$UID'
    as_user salloc -Q -N2 -n2 bash -ec "srun --lama-map=node true; cp $caches/*-\$SLURM_JOB_ID.0 small"
    equal "$(batch "srun -n2 --lama-map=node true; cp small $caches/*-\$SLURM_JOB_ID.0; srun -n4 --lama-map=node where" \
        -N2 --exclusive | in_rank_order)" 'n1:0-1 n2:0-1 n1:8-9 n2:8-9'
}

@test "a node cache that a node has outgrown fails the step, and the message has the cure" {
    lstopo-no-graphics --input 'pack:1 [numa] core:8 pu:2' --of xml "$FILES/home/changed.xml"
    chmod 666 "$FILES/etc/n2.xml"
    run -0 as_user salloc -Q -N2 --exclusive --lama-map=node bash -c '
        srun -n4 true; cat changed.xml >../etc/n2.xml
        srun -n4 sleep 100 2>&1 | tee message
        eval "rm $(grep -o "\${TMPDIR[^,]*" message)"; srun -n4 where'
    contains "$output" 'lama: n2: ' 'not the one that srun planned'
    equal "$(grep '^[0-9]' <<<"$output" | in_rank_order)" 'n1:0-1 n2:0-1 n1:8-9 n1:2-3'
}

@test "a node that stops answering during the probe fails the step in time" {
    local daemon line='srun -N2 -n4 --lama-map=node where || echo status $?'
    daemon=$(slurmd_of n2)
    for way in "$line" "salloc -Q -N2 --exclusive bash -c '$line'" \
        "sbatch -Q -N2 --exclusive -o stopped.out --wrap '$line'; until grep -s status stopped.out; do sleep 0.1; done; cat stopped.out"; do
        as_root kill -STOP "$daemon"
        PATIENCE=30 run user_script "$way"
        as_root kill -CONT "$daemon"
        contains "$output" 'did not tell their topology within 3 seconds' 'status 1'
        eventually all_nodes_are_idle
    done
}

@test "a node that dies before it has answered the probe fails the step" {
    local client
    as_root kill -STOP "$(slurmd_of n2)"
    as_user salloc -Q -N2 --exclusive srun -n4 --lama-map=node where &>"$BATS_TEST_TMPDIR/output" &
    client=$!
    eventually as_root pgrep -f 'job-name=lama-pro[b]e'
    restart_slurmd n2 HWLOC_XMLFILE=/run/sandbox/etc/n2.xml
    wait $client && fail 'the step ran'
    contains "$(<"$BATS_TEST_TMPDIR/output")" 'lama: ' topology
}

# hwloc takes these CPUs for real, and the kernel has only the first.
@test "a binding that the kernel refuses or alters ends the step, with one message a node" {
    restart_slurmd n1 "HWLOC_SYNTHETIC=pack:2 core:4 pu:2(indexes=0,$(seq -s, 1001 1015))" HWLOC_THISSYSTEM=1
    for case in 'core:was given CPUs 0,1001, and reads back 0' 'hwthread:refuses CPUs 100'; do
        for way in 'srun -N1 -w n1' 'srun -N2' 'salloc -Q -N2 --exclusive srun'; do
            PATIENCE=30 run ! user_script "$way -n$([[ $case == core* ]] && echo 1 || echo 6) --lama-map=${case%%:*} sleep 100"
            ((status != 124))
            equal "$(count_lines "$output" 'lama: ')" 1
            contains "$output" "lama: n1: the kernel ${case#*:}"
        done
    done
    PATIENCE=30 run ! user_script 'srun -N2 -n4 --exclusive --lama-map=nhcs --lama-bind=h sleep 100'
    ((status != 124))
    contains "$output" 'lama: n1: the kernel refuses CPUs 1001'
    restart_slurmd n1 HWLOC_XMLFILE=/run/sandbox/etc/n2.xml
}
