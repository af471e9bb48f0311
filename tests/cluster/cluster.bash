# shellcheck shell=bash
# A sandbox for each bats file. setup_file() calls cluster_start; tests then run commands in it.
load ../common

# Takes contrib/sandbox's options. Its command only waits, for cluster_stop.
cluster_start() {
    local pipe=$BATS_FILE_TMPDIR/hold-$RANDOM process
    ((EUID == 0)) || fail 'the cluster tests need root; contrib/check uses sudo'
    mkfifo "$pipe"
    : >"$pipe.log"
    "$ROOT/contrib/sandbox" --build "$BUILD" ${LAMA_SLURM:+--slurm "$LAMA_SLURM"} "$@" -- \
        sh -c 'env >/run/sandbox/env; echo up; exec cat' <>"$pipe" &>"$pipe.log" 3>&- &
    export SANDBOX_PROCESS=$!
    until [[ $(<"$pipe.log") == *up ]]; do
        kill -0 $SANDBOX_PROCESS 2>/dev/null || fail "$(<"$pipe.log")" || return
        sleep 0.02
    done 2>/dev/null

    # Its process 1 is the child of unshare, which is the child of the script.
    process=$(pgrep -P "$(pgrep -P $SANDBOX_PROCESS)")
    export SANDBOX_INIT=$process FILES=/proc/$process/root/run/sandbox
    install "$ROOT"/tests/cluster/programs/{where,mask,waiter} "$FILES/bin/"
    install -d -o nobody "$FILES/home"
}

cluster_stop() {
    [[ ${SANDBOX_PROCESS-} ]] || return 0
    kill "$SANDBOX_PROCESS"
    eventually test ! -e "/proc/$SANDBOX_INIT/root"
    unset SANDBOX_PROCESS
}

as_root() {
    local variables
    mapfile -t variables < <(grep -E '^(PATH|SLURM_CONF|TMPDIR|SANDBOX)=' "$FILES/env")
    nsenter --target "$SANDBOX_INIT" --mount --net --uts --ipc --pid \
        env -i -C /run/sandbox/home "${variables[@]}" HOME=/run/sandbox/home \
        timeout --foreground --kill-after=5 "${PATIENCE:-60}" "$@" 3>&-
}

as_user() {
    as_root setpriv --reuid nobody --regid nogroup --init-groups env USER=nobody "$@"
}

# Runs a script, given as text, as the user.
user_script() {
    as_user bash -euo pipefail -c "$1"
}

# Runs a command line that ends in `where`, and prints "NODE:CPUS ..." in the order of the ranks.
placed() {
    local listing
    listing=$(user_script "$*") || fail "failed: $*" || return
    in_rank_order <<<"$listing"
}

in_rank_order() {
    sort -n | awk '$1 != NR - 1 { $2 = "missing" } { printf "%s%s:%s", (NR > 1 ? " " : ""), $2, $3 }'
}

# The same from `lama plan`, whose nodes become n1, n2, ...
planned() {
    lama plan --format json "$@" | jq -r '[.ranks[] | "n\(.node + 1):\(.cpus)"] | join(" ")'
}

# Submits a script, given as text, with the other arguments; waits, and prints its output.
batch() {
    local job
    job=$(as_user sbatch --parsable --output=%A-%a.out "${@:2}" <<<"#!/bin/bash -e"$'\n'"$1") || return
    eventually queue_is_empty
    cat "$FILES/home/$job"-*.out
}

queue_is_empty() {
    [[ -z $(as_root squeue --noheader) ]]
}

# A field of the newest job, as `scontrol show job` has it.
last_job() {
    as_root scontrol --details --oneliner show job | sort -t= -k2,2n | tail -n 1 |
        grep -oP "(^| )$1=\K\S*" | paste -sd ' '
}

all_nodes_are_idle() {
    [[ $(as_root sinfo --noheader --format=%T | sort -u) == idle ]]
}

slurmd_of() {
    as_root cat "/run/sandbox/spool/$1.pid"
}

# restart_slurmd NODE VARIABLE=VALUE...: kills it, and starts another in the node's namespaces.
restart_slurmd() {
    local daemon munge
    daemon=$(slurmd_of "$1")
    munge=$(as_root cat "/proc/$daemon/root/run/munge/pid")
    as_root kill -KILL "$daemon"
    eventually as_root test ! -e "/proc/$daemon/root"
    as_root nsenter --target "$munge" --all env "${@:2}" slurmd -N "$1" </dev/null &>/dev/null
    eventually as_root nsenter --target "$munge" --net sh -c 'ss -Hltn sport = 6818 | grep -q .'
}

# After every test: no job may hang, and no node may be drained.
teardown() {
    [[ ${SANDBOX_PROCESS-} ]] || return 0
    eventually all_nodes_are_idle && return
    as_root sinfo --list-reasons
    as_root scancel --user=nobody
    return 1
}

teardown_file() {
    cluster_stop
}
