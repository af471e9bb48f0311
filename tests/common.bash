# shellcheck shell=bash
# Loaded by every bats file.
bats_require_minimum_version 1.5.0

ROOT=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
BUILD=${LAMA_BUILD:-$ROOT/build}
PATH=$BUILD:$PATH:/usr/sbin:/sbin

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# In CI a missing tool is a fault of the set-up, not a reason to skip.
need() {
    local tool
    for tool; do
        command -v "$tool" >/dev/null && continue
        [[ ${CI-} ]] || skip "$tool is missing"
        fail "$tool is missing"
    done
}

# equal ACTUAL EXPECTED
equal() {
    [[ $1 == "$2" ]] || fail 'expected:' "$2" 'but got:' "$1"
}

# contains TEXT PART...
contains() {
    local part
    for part in "${@:2}"; do
        [[ $1 == *"$part"* ]] || fail "this lacks '$part':" "$1" || return
    done
}

# lacks TEXT PART
lacks() {
    [[ $1 != *"$2"* ]] || fail "this should not have '$2':" "$1"
}

# count_lines TEXT PATTERN
count_lines() {
    grep -c -- "$2" <<<"$1" || true
}

# Waits up to half a minute for a command to succeed.
eventually() {
    local deadline=$((SECONDS + 30))
    until "$@"; do
        ((SECONDS < deadline)) || fail "never true: $*" || return
        sleep 0.05
    done
}

# build_patient PATH: a rank for lama doctor to look at.
build_patient() {
    cc -O1 -D_GNU_SOURCE -fopenmp "$ROOT/tests/cluster/programs/patient.c" -o "$1"
}

# The findings in lama doctor's JSON, as "KIND:RANK,RANK ...".
findings() {
    jq -r '[.findings[] | "\(.kind):\(.ranks | join(","))"] | join(" ")' <<<"$1"
}

# The cookbook's table, as "SRUN|MPIRUN|LAMA|CPUS".
translations() {
    sed -n 's/^| \(`.*| [0-9][-0-9 ]*\) |$/\1/p' "$ROOT/docs/cookbook.md" | sed 's/`//g; s/ | /|/g'
}
