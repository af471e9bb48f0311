# `lama translate` against the real launchers, on nodes that pretend their shape; and its results
# under the plugin. tests/guest has srun on a real node.
# shellcheck disable=SC2016 # variables in single quotes are for the job's shell
load cluster

OLD_LINES=$ROOT/tests/old_lines

setup_file() {
    need python3 mpirun.openmpi mpiexec.mpich
    export PRETEND_AFFINITY=$BATS_FILE_TMPDIR/pretend_affinity.so
    cc -D_GNU_SOURCE -shared -fPIC -o "$PRETEND_AFFINITY" "$OLD_LINES/pretend_affinity.c"
}

teardown() {
    cluster_stop
}

# compare LAUNCHER COMMAND TRIALS NODE NODE-COUNT. At least a third of the lines must be translated.
compare() {
    local trials=${LAMA_TRIALS:-$3} job=()
    [[ $1 != srun ]] || job=(salloc -Q "-N$5" --exclusive)
    LD_PRELOAD=$PRETEND_AFFINITY cluster_start --node "$4" --nodes "$5" --plugstack /dev/null --conf TaskPlugin=task/affinity
    PATIENCE=$((60 + 5 * trials)) run -0 as_root env PRETEND_AFFINITY="$PRETEND_AFFINITY" "${job[@]}" \
        python3 -B "$OLD_LINES/compare.py" "$1" "$2" "$trials" "${LAMA_SEED:-1}" "$4"
    echo "# $1 on $4: ${lines[-1]}" >&3
    ((3 * ($(grep -oP '\d+(?= same)' <<<"${lines[-1]}" | paste -sd+)) >= trials))
    cluster_stop
}

# compare_widely LAUNCHER COMMAND TRIALS
compare_widely() {
    compare "$@" 'pack:2 l3:2 [numa] core:3 pu:2(indexes=2*12:1*2)' 3
    compare "$@" 'pack:3 [numa] l3:1 l2:2 core:2 pu:1' 2
    compare "$@" 'pack:2 [numa] core:3 pu:4' 1
}

@test "srun gives each task the CPUs of its line's translation" {
    compare srun srun 20 'pack:2 [numa] core:4 pu:2' 2
}

@test "so does Open MPI's mpirun" {
    compare openmpi mpirun.openmpi 20 'pack:2 [numa] l3:2 core:2 pu:2' 2
}

@test "so does Hydra" {
    compare hydra mpiexec.mpich 20 'pack:2 l3:2 [numa] core:3 pu:2' 2
}

@test "srun takes the last line as it is, with options or with a rankfile" {
    cluster_start
    translated() {
        placed "salloc -Q -N2 --exclusive srun -N2 -n4 \$(lama translate --node 'pack:2 core:4 pu:2' -- $1 | tail -1) where"
    }
    equal "$(translated 'mpirun -np 4 --map-by ppr:1:socket:PE=3 --rank-by node')" 'n1:0-5 n2:0-5 n1:8-13 n2:8-13'
    equal "$(translated 'srun -N2 -n4 --cpu-bind=mask_cpu:0x8100,0x7')" 'n1:8,15 n1:0-2 n2:8,15 n2:0-2'
    contains "$(ls "$FILES/home")" .rankfile
    equal "$(placed "salloc -Q -N2 --exclusive sh -c 'srun -n4 \$(lama translate --job \$SLURM_JOB_ID -- mpiexec -n 4 -ppn 2 -bind-to core:3 | tail -1) where'")" \
        'n1:0-5 n1:6-11 n2:0-5 n2:6-11'
}

@test "the comparison sees a wrong translation" {
    cluster_start --plugstack /dev/null
    install /dev/stdin "$FILES/bin/other-mpiexec" <<'END'
#!/bin/sh
exec mpiexec.mpich $(printf '%s ' "$@" | sed 's/ core/ hwthread/')
END
    run -1 as_root env PRETEND_AFFINITY="$PRETEND_AFFINITY" \
        python3 -B "$OLD_LINES/compare.py" hydra other-mpiexec 8 1 'pack:2 [numa] core:4 pu:2'
    contains "$output" WRONG
}

# bats test_tags=slow
@test "srun agrees on a long series" {
    compare_widely srun srun 200
}

# bats test_tags=slow
@test "Open MPI agrees on a long series" {
    compare_widely openmpi mpirun.openmpi 200
}

# bats test_tags=slow
@test "Hydra agrees on a long series" {
    compare_widely hydra mpiexec.mpich 200
}

# bats test_tags=slow
@test "Open MPI 5 agrees on a long series" {
    [[ ${LAMA_MPIRUN_5-} ]] || skip 'LAMA_MPIRUN_5 does not name the mpirun of Open MPI 5'
    compare_widely openmpi-5 "$LAMA_MPIRUN_5" 100
}
