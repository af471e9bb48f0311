# Although a second srun launches the tasks, srun behaves as ever. Where it can, a test runs plain
# srun too, and compares.
# shellcheck disable=SC2016 # variables in single quotes are for the job's shell
load cluster

MAP=--lama-map=node
# The ways to a step: stand-alone on two nodes and on one, and in an allocation.
WAYS=('srun -N2 -n2' 'srun -N1 -n2 --exclusive' 'salloc -Q -N2 --exclusive srun -n2')

setup_file() {
    cluster_start --conf InactiveLimit=2
}

# as_plain SCRIPT [COUNT]: for each way, or the first COUNT, the script prints the same with $SRUN plain and with a map.
as_plain() {
    local way plain
    for way in "${WAYS[@]:0:${2:-3}}"; do
        plain=$(user_script "SRUN='$way'; $1")
        [[ $plain ]] || fail "nothing to compare for $way"
        eventually queue_is_empty
        equal "$way: $(user_script "SRUN='$way $MAP'; $1")" "$way: $plain"
        eventually queue_is_empty
    done
}

# A script's text that starts two tasks in the background, and waits until they run.
START='rm -f up.*; set -m
    $SRUN waiter 2>errors &
    set +m
    until [[ -s up.0 && -s up.1 ]]; do sleep 0.05; done
    srun=$!; [[ $SRUN != salloc* ]] || srun=$(pgrep -P $srun -x srun)'
STATE='until [[ -z $(squeue -h) ]]; do sleep 0.05; done
    scontrol show job "$(<up.0)" | grep -o "JobState=\S*"; pgrep -x waiter || true'

@test "the exit status is the tasks', for srun and for the job" {
    as_plain '$SRUN sh -c "exit \$((SLURM_PROCID * 7))" 2>/dev/null || echo $?
        scontrol -o show job | sort -t= -k2,2n | tail -n 1 | grep -o " ExitCode=\S*"'
    as_plain '$SRUN sh -c "kill -SEGV \$\$" 2>/dev/null || echo $?'
    as_plain '$SRUN /no/such/program 2>/dev/null || echo $?'
}

@test "a step that succeeds prints nothing of its own" {
    for way in "${WAYS[@]}"; do
        run -0 user_script "$way $MAP true"
        equal "$output" ''
    done
}

@test "standard input reaches the tasks whole" {
    as_plain 'seq 20000 | $SRUN --input=0 sh -c "[ \$SLURM_PROCID = 1 ] || cksum"'
    as_plain 'echo hello | $SRUN cat'
}

@test "arguments and variables reach the tasks unchanged" {
    as_plain 'X="a  b;c" $SRUN sh -c "printf \"[%s]\" \"\$X\" \"\$@\"; echo" - "" "d e" -n9 --lama-map=x'
}

@test "tasks get the variables of plain srun, and LAMA_CPUS" {
    local names='sh -c "[ \$SLURM_PROCID = 1 ] || env" | cut -d= -f1 | grep -v "SPANK\|_GROUP_0\|DISTRIBUTION\|CPU_BIND" | sort'
    for way in "${WAYS[@]}"; do
        run -1 diff <(user_script "$way $names") <(sleep 0.5 && user_script "$way $MAP $names")
        equal "$(grep '^[<>]' <<<"$output")" '> LAMA_CPUS'
    done
}

@test "--export does not lose the request" {
    for export in NONE PATH ALL,A=b; do
        equal "$(placed srun -N2 -n2 --export=$export $MAP /run/sandbox/bin/where)" 'n1:0-1 n2:0-1'
    done
}

@test "SIGUSR1 is passed on, once" {
    as_plain "$START"'; kill -USR1 $srun; wait $! || echo $?'
}

@test "SIGTERM ends the tasks and the job" {
    as_plain "$START"'; kill -TERM $srun; wait $! || echo $?; '"$STATE"
}

@test "one SIGINT shows the tasks, and two end them" {
    as_plain "$START"'; kill -INT $srun; until grep -q "one more" errors; do sleep 0.02; done
        kill -INT $srun; wait $! || echo failed; '"$STATE"
}

# bats test_tags=slow
@test "an srun that is killed leaves no task and no job" {
    as_plain "$START"'; kill -KILL $srun; wait $! 2>/dev/null || true; '"$STATE"
}

@test "scancel ends the tasks and srun" {
    as_plain "$START"'; scancel "$(<up.0)"; wait $! || echo $?; '"$STATE" 2
}

@test "--pty gives a terminal, passes keys, and restores the user's terminal" {
    need expect
    cat >"$FILES/home/session" <<'EOF'
set timeout 20
expect_after timeout { exit 99 }
log_user 0
spawn bash -c "stty rows 31 cols 97; before=\$(stty -g); PS1='ready>' $argv --pty sh; echo status \$?; \[ \$before = \$(stty -g) \] && echo restored"
expect ready>
send "stty size; echo cpus=\$LAMA_CPUS; sleep 50\r"
expect -re {31 97\s+cpus=0-1}
sleep 0.3
send "\003"
expect ready>
send "exit 5\r"
expect "status 5"
expect restored
EOF
    for way in "${WAYS[@]}"; do
        # shellcheck disable=SC2086 # a way is several words
        as_user expect -f session -- $way $MAP
    done
}

@test "--multi-prog gives each rank its program" {
    printf '0,3 where\n1-2 echo %%t other %%o\n' >"$FILES/home/programs.conf"
    equal "$(placed srun -N2 -n4 --exclusive $MAP --multi-prog programs.conf)" 'n1:0-1 other:0 other:1 n2:8-9'
}

@test "output files, --bcast, and srun's prolog and epilog work, once each" {
    printf '#!/bin/sh\necho ran >>"%s"\n' /run/sandbox/home/hooks | install /dev/stdin "$FILES/bin/hook"
    as_user srun -N2 -n2 $MAP --output=out-%t.txt --prolog=/run/sandbox/bin/hook --epilog=/run/sandbox/bin/hook \
        --task-prolog=/run/sandbox/bin/hook where
    equal "$(cat "$FILES"/home/out-[01].txt | in_rank_order)" 'n1:0-1 n2:0-1'
    equal "$(wc -l <"$FILES/home/hooks")" 4
    equal "$(placed srun -N2 -n2 $MAP --bcast=/dev/shm/copy /run/sandbox/bin/where)" 'n1:0-1 n2:0-1'
}

@test "an srun nested in a step works, with the job's request or with its own" {
    local first='sh -c "[ \$SLURM_PROCID != 0 ] || exec \"\$@\"" -'
    for outer in 'srun -N2 -n24 --lama-map=csbnh' 'salloc -Q -N2 --exclusive srun -n24 --lama-map=csbnh'; do
        equal "$(placed "$outer $first" srun --overlap -n2 where)" 'n1:unbound n2:unbound'
        equal "$(placed "$outer $first" srun --overlap -n3 $MAP where)" 'n1:0-1 n2:0-1 n1:8-9'
    done
    equal "$(placed salloc -Q -N2 --exclusive $MAP srun -n2 "$first" srun --overlap -n3 where)" 'n1:0-1 n2:0-1 n1:8-9'
}

@test "--test-only allocates nothing" {
    run -0 as_user srun -N2 -n4 $MAP --test-only true
    contains "$output" 'to start at'
}

# bats test_tags=slow
@test "a stand-alone job outlasts InactiveLimit" {
    PATIENCE=120 run -0 as_user srun -N2 -n2 $MAP sleep 70
}
