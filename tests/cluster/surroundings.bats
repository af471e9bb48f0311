# What stands around srun at a centre: a controller that restarts, debuggers, other clusters, a
# cli_filter plugin, and srun's other ways of launching.
# shellcheck disable=SC2016 # variables in single quotes are for the job's shell
load cluster

setup_file() {
    local step_manager=()
    ! slurm_has_async || step_manager=(--conf SlurmctldParameters=enable_stepmgr --conf PrologFlags=Contain)
    cluster_start "${step_manager[@]}"
}

setup() {
    sed -i /^CliFilterPlugins/d "$FILES/etc/slurm.conf"
}

# filter LUA: runs that for every srun, after its options.
filter() {
    echo CliFilterPlugins=lua >>"$FILES/etc/slurm.conf"
    cat >"$FILES/etc/cli_filter.lua" <<END
function slurm_cli_setup_defaults() return slurm.SUCCESS end
function slurm_cli_post_submit() return slurm.SUCCESS end
function slurm_cli_pre_submit(options)
    if options["type"] == "srun" then $1 end
    return slurm.SUCCESS
end
END
}

JOB='salloc -Q -N2 --exclusive'

slurm_has_async() {
    grep -q 'create async step' "${LAMA_SLURM:-/usr}/bin/srun"
}

# The controller forgets which nodes are up when slurm.conf has gained one.
restart_controller_with_node() {
    local controller
    controller=$(as_root cat /run/sandbox/slurmctld.pid)
    as_root kill "$controller"
    eventually as_root test ! -e "/proc/$controller/root"
    printf 'NodeName=%s NodeAddr=127.0.0.1 State=FUTURE\n' "$1" >>"$FILES/etc/slurm.conf"
    as_root slurmctld </dev/null &>/dev/null
}

# bats test_tags=slow
@test "a step waits for its nodes after the controller restarts, as plain srun does" {
    local job added=0
    job=$(as_user sbatch --parsable -N2 --exclusive --wrap 'touch running; sleep 300')
    eventually test -e "$FILES/home/running"
    # The first step has to probe, and the second has to name each rank's node.
    restart_controller_with_node added$((++added))
    equal "$(PATIENCE=150 placed "srun --jobid=$job -n2 --lama-map=node where")" 'n1:0-1 n2:0-1'
    restart_controller_with_node added$((++added))
    equal "$(PATIENCE=150 placed "srun --jobid=$job -n10 --lama-map=core where")" "$(planned --node 'pack:2 core:4 pu:2' --nodes 2 -n 10)"
    as_user scancel "$job"
}

# debugged SRUN-ARGUMENT...: starts srun as a parallel debugger does.
debugged() {
    need gdb
    user_script "$JOB gdb -q -batch -iex 'set debuginfod enabled off' -ex 'handle all nostop noprint pass' \
        -ex 'set breakpoint pending on' -ex 'break __libc_start_main' -ex run -ex 'set {int}&MPIR_being_debugged = 1' -ex delete \
        -ex 'break MPIR_Breakpoint' -ex continue -ex 'print (int)MPIR_proctable_size' \
        -ex 'shell scancel \$SLURM_JOB_ID' -ex kill --args srun $*" 2>&1
}

@test "a debugger gets its table of tasks, or a refusal with a way that works" {
    run debugged -n4 --lama-map=node true
    contains "$output" 'which the debugger cannot follow. Add --distribution=block'
    run debugged -n4 --lama-map=node --distribution=block true
    contains "$output" '$1 = 4'
}

@test "another cluster is refused, with the way out" {
    for job in '' "$JOB"; do
        run -1 user_script "$job srun --clusters=other -n2 --lama-map=node true"
        contains "$output" 'Give --clusters to sbatch or salloc'
    done
}

@test "what a cli_filter plugin sets counts as if it were typed" {
    filter 'options["ntasks"] = 4; options["cpus-per-task"] = 4'
    for way in "$JOB srun" 'srun -N2'; do
        equal "$(placed "$way --lama-map=node where")" 'n1:0-3 n2:0-3 n1:8-11 n2:8-11'
    done
}

@test "a cli_filter plugin that undoes the plan ends the step, and is named" {
    filter 'if os.getenv("SLURM_LAMA_TICKET") then options["distribution"] = "block" end'
    run ! user_script "$JOB srun -n4 --lama-map=node true"
    contains "$output" 'A cli_filter plugin may have changed the step'
}

@test "--multi-prog runs each rank's program in its place, and counts the ranks" {
    printf '0,2 where\n1,3 env LAMA_CPUS=other where\n' >"$FILES/home/programs"
    for way in "$JOB srun" "$JOB srun -n4" 'srun -N2' 'srun -N2 -n4'; do
        equal "$(placed "$way --lama-map=node --multi-prog programs")" 'n1:0-1 n2:other n1:8-9 n2:other'
    done
}

@test "an --async step is placed, with or without a second srun" {
    if ! slurm_has_async; then
        run ! user_script "$JOB srun --async --lama-map=node true"
        contains "$output" "unrecognized option '--async'"
        return
    fi
    for step in '-n4' '-n4 -m cyclic'; do
        equal "$(batch "srun --async -o async.%t $step --lama-map=node where >/dev/null
            for _ in {1..100}; do [[ \$(cat async.? 2>/dev/null | wc -l) == 4 ]] || sleep 0.1; done
            cat async.?; rm async.?" -N2 --exclusive | in_rank_order)" 'n1:0-1 n2:0-1 n1:8-9 n2:8-9'
    done
}
