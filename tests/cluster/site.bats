# Presets, defaults and settings. The plugin reads the site file anew for every step.
# shellcheck disable=SC2016 # variables in single quotes are for the job's shell
load cluster

setup_file() {
    cluster_start --site /dev/null --conf 'PartitionName=other Nodes=ALL' --conf 'PartitionName=free Nodes=ALL'
}

setup() {
    site '[preset wide]' 'map = socket' 'bind = 2c' \
        '[default]' 'map = scnh' 'smt = 1' \
        '[default other]' 'map = hwthread' \
        '[default free]'
}

site() {
    printf '%s\n' "$@" >"$FILES/etc/lama.conf"
}

JOB='salloc -Q -N2 --exclusive'

@test "with no request, the plugin changes nothing and logs nothing" {
    site '[preset wide]' 'bind = 2c'
    run -0 user_script "$JOB srun -n2 env"
    lacks "$output" LAMA
    contains "$output" SLURM_STEP_ID=0
    lacks "$(cat "$FILES"/log/n?.log)" 'lama:'
}

@test "the default applies within Slurm's own nodes and CPUs, without a probe" {
    equal "$(placed "$JOB" srun -n4 where)" 'n1:0 n1:8 n2:0 n2:8'
    equal "$(user_script "$JOB srun -n2 printenv SLURM_STEP_ID")" $'0\n0'
    as_user srun -N1 -n2 --cpus-per-task=2 --lama=off true
    local plain
    plain=$(last_job NumCPUs)
    as_user srun -N1 -n2 --cpus-per-task=2 true 2>/dev/null
    equal "$(last_job NumCPUs)" "$plain"
}

@test "a partition's default replaces the general one" {
    equal "$(placed "$JOB" -p other srun -n4 where)" 'n1:0 n1:1 n2:0 n2:1'
    equal "$(placed srun -p other -N1 -n2 where)" 'n1:0 n1:1'
    equal "$(batch 'srun where' -p other -N1 -n2 | in_rank_order)" 'n1:0 n1:1'
    equal "$(placed srun -p free -N1 -n2 where)" 'n1:unbound n1:unbound'
}

@test "the command line beats a preset, which beats the default" {
    equal "$(placed "$JOB" srun -n3 --lama=wide where)" 'n1:0,2 n1:8,10 n2:0,2'
    equal "$(placed "$JOB" srun -n3 --lama-bind=3c --lama=wide --lama-smt=2 where)" 'n1:0-5 n1:8-13 n2:0-5'
    equal "$(batch 'srun where' -N2 -n3 --exclusive --lama=wide | in_rank_order)" 'n1:0,2 n1:8,10 n2:0,2'
    equal "$(placed srun -N2 -n3 --exclusive --lama=wide where)" 'n1:0,2 n1:8,10 n2:0,2'
}

@test "-c beats the default's binding" {
    site '[default]' 'bind = core'
    equal "$(placed srun -N1 -n2 -c8 where)" 'n1:0-7 n1:8-15'
}

@test "--lama=off and --cpu-bind turn the default off" {
    equal "$(placed "$JOB" srun -n2 --lama=off where)" 'n1:unbound n2:unbound'
    equal "$(placed "$JOB" --lama=off srun -n2 where)" 'n1:unbound n2:unbound'
    equal "$(placed "$JOB" srun -n2 --cpu-bind=none where)" 'n1:unbound n2:unbound'
    equal "$(placed SLURM_CPU_BIND=cores "$JOB" srun -n2 where)" 'n1:unbound n2:unbound'
    equal "$(placed "$JOB" srun -n2 --lama=off --lama-map=node where)" 'n1:0-1 n2:0-1'
}

@test "the default steps aside for a single task without -c, and for a heterogeneous step" {
    equal "$(placed srun -n1 --exclusive where)" n1:unbound
    equal "$(placed srun -n1 -c4 -p other where)" n1:0-3
    equal "$(user_script "$JOB srun -N1 where : -N1 where" | cut -d' ' -f3)" $'unbound\nunbound'
}

@test "a default that cannot be met warns once and steps aside, where a request fails" {
    run -0 user_script "$JOB srun -n19 where"
    equal "$(count_lines "$output" 'lama: ')" 1
    contains "$output" "the site's default steps aside: 10 ranks do not fit"
    equal "$(count_lines "$output" unbound)" 19
    run -1 user_script "$JOB srun -n19 --lama-map=scnh where"
}

@test "an unknown preset is refused, with those that there are" {
    for command in 'srun --lama=narrow true' 'salloc --lama=narrow true' 'sbatch --lama=narrow --wrap true'; do
        run -1 user_script "$command"
        contains "$output" '--lama=narrow: this site has no such preset. Choose from: wide, off'
    done
}

@test "where the site forbids a second srun, the map applies within Slurm's distribution, and says so" {
    site 'relaunch = no'
    for way in "$JOB srun" 'srun -N2 --ntasks-per-node=2 -c8'; do
        run -0 user_script "$way -n4 --lama-map=node --lama-bind=core sh -c 'where; echo step \$SLURM_STEP_ID'"
        equal "$(count_lines "$output" 'within the nodes and CPUs that Slurm chooses')" 1
        equal "$(grep '^[0-9]' <<<"$output" | in_rank_order)" 'n1:0-1 n1:8-9 n2:0-1 n2:8-9'
        equal "$(count_lines "$output" '^step 0')" 4
    done
}

@test "a step leaves one line in the logs, with the user's text escaped" {
    run -0 user_script "$JOB srun -n4 --lama=off --lama-map=$'n\\tsch' printenv SLURM_JOB_ID"
    equal "$(grep -h "lama: step=${lines[0]}\." "$FILES"/log/n?.log | sed 's/.*lama: //')" \
        "step=${lines[0]}.1 uid=$(id -u nobody) ranks=4 nodes=2 request: map=n\\x09sch"
}

@test "a bad site file stops nobody's job, but its presets are refused" {
    for content in $'[default]\nmap = x' $'\x01\xff['; do
        site "$content"
        for way in 'srun -N2' "$JOB srun"; do
            run -0 user_script "$way -n2 where"
            equal "$(count_lines "$output" 'lama: warning: .*lama.conf, line')" 1
            equal "$(count_lines "$output" unbound)" 2
            run -0 user_script "$way -n4 --lama-map=node where"
            equal "$(count_lines "$output" 'lama: warning')" 1
            equal "$(count_lines "$output" ' n2 [0-9]')" 2
            run -1 user_script "$way --lama=wide where"
        done
        contains "$(batch 'srun --lama-map=core where')" '0 n1 0-1'
    done
    rm "$FILES/etc/lama.conf"
    run -0 as_user srun where
    contains "$output" 'cannot read'
}

@test "lama check finds the site file through plugstack.conf, and each kind of fault" {
    run -0 as_user lama check
    contains "$output" 'with 1 preset and 3 defaults' 'was built for this Slurm' 'no node of Slurm'
    run -0 as_user HWLOC_SYNTHETIC='pack:2 core:4 pu:2' lama check --node n1
    run -1 as_user HWLOC_SYNTHETIC='pack:2 core:8 pu:1' lama check --node n1
    contains "$output" 'FAULT  slurm.conf gives n1 2 sockets x 4 cores x 2 threads' '16 cores'

    sed -E 's/(for Slurm number 0x)[0-9a-f]{4}/\11508/' "$FILES/lib/spank_lama.so" >"$FILES/home/old.so"
    run -1 as_user lama check --plugin old.so
    contains "$output" 'was built for Slurm 21.08'
    run -1 as_user lama check --plugin /bin/true
    contains "$output" 'is not the LAMA plugin'

    site 'cpusets = perhaps'
    run -2 as_user lama check
    contains "$output" 'FAULT  /run/sandbox/etc/lama.conf, line 1'
}

@test "a warning names the settings that a fault has turned off" {
    site 'cpuset = no' 'relaunch = no # policy' '' 'probe-timeout = 5' '[default]' 'map = core'
    run -0 as_user srun -N2 true
    equal "${#lines[@]}" 1
    contains "$output" 'line 1: cpuset' 'The settings below that line are off too: relaunch, probe-timeout'
    site 'relaunch = no' '[default]' 'map = x' 'bind = core'
    lacks "$(as_user srun true 2>&1)" 'off too'
}
