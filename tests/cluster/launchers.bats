# Without the plugin: `lama exec` and the plan's exports, under real launchers on real nodes.
# shellcheck disable=SC2016 # variables in single quotes are for the job's shell
load cluster

setup_file() {
    need mpirun.openmpi mpiexec.mpich
    (($(nproc) >= 2)) || fail 'these tests need two CPUs'
    cluster_start --node real --nodes 2 --plugstack /dev/null
    install /dev/stdin "$FILES/bin/any-mask" <<'END'
#!/bin/sh
SLURM_PROCID=${OMPI_COMM_WORLD_RANK-${PMI_RANK-$SLURM_PROCID}} SLURMD_NODENAME=$(hostname) exec mask
END
}

JOB="salloc -Q -N2 --exclusive"
read -r FIRST SECOND < <(lama plan -n 2 --map hwthread --format json | jq -r '[.ranks[].cpus] | join(" ")')
LAUNCHERS=('srun -n3 -m cyclic' 'mpirun.openmpi -n 3 --map-by node --use-hwthread-cpus' 'mpiexec.mpich -n 3 -ppn 1')

# Nothing that a launcher would do by itself.
write_irregular() {
    printf 'rank %s\n' "0=n1 cpus=$SECOND" "1=n2 cpus=$SECOND" "2=n1 cpus=$FIRST" >"$FILES/home/irregular"
}
IRREGULAR="n1:$SECOND n2:$SECOND n1:$FIRST"

@test "lama exec binds under srun, mpirun and mpiexec" {
    write_irregular
    for launcher in "${LAUNCHERS[@]}"; do
        equal "$(placed "$JOB $launcher lama exec --map hwthread -- any-mask")" "n1:$FIRST n2:$FIRST n1:$SECOND"
        equal "$(placed "$JOB $launcher lama exec --rankfile irregular any-mask")" "$IRREGULAR"
    done
}

@test "lama exec refuses a rankfile that the launcher has not followed" {
    write_irregular
    run ! user_script "$JOB srun -n3 -m block lama exec --rankfile irregular true"
    contains "$output" 'irregular, line 2: this host has 1 rank in the file, but the launcher has started 2 on n1'
}

@test "lama exec keeps to the step's CPUs where no cpuset holds it" {
    local other
    [[ $(lama plan | wc -l) -ge 2 ]] || skip 'Slurm hands out whole cores, and this machine has one'
    other=$(as_user sbatch --parsable -w n1 -n1 --wrap 'touch holding; sleep 60')
    eventually test -e "$FILES/home/holding"
    equal "$(placed srun -w n1 -n1 lama exec --bind none mask)" "$(placed srun -w n1 -n1 mask)"
    as_user scancel "$other"
}

@test "srun takes the exported options and host file" {
    write_irregular
    run -0 user_script 'plan="lama plan --hosts n1,n2 --rankfile irregular"
        $plan --format hostfile >hosts
        '"$JOB"' env SLURM_HOSTFILE=hosts srun $($plan --format slurm 2>/dev/null) mask'
    equal "$(in_rank_order <<<"$output")" "$IRREGULAR"
}

@test "mpirun takes the exported rankfile, with names and with relative hosts" {
    write_irregular
    user_script 'lama plan --hosts n1,n2 --rankfile irregular --format rankfile >named
        sed "s/=n1/=+n0/; s/=n2/=+n1/" irregular | lama plan --nodes 2 --rankfile /dev/stdin --format rankfile >relative'
    for file in named relative; do
        equal "$(placed "$JOB \$(sed -n 's/^# mpirun/mpirun.openmpi/p' $file | grep . || echo mpirun.openmpi) -n 3 --rankfile $file any-mask")" \
            "$IRREGULAR"
    done
}
