# shellcheck shell=bash
# shellcheck disable=SC2154 # bats sets $output and $stderr
load ../common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# refused STATUS PART ARGUMENT...: one line on standard error, and nothing on standard output.
refused() {
    run "-$1" --separate-stderr timeout 10 lama "${COMMAND:-plan}" "${@:3}"
    equal "$output" ''
    equal "$(wc -l <<<"$stderr")" 1
    contains "$stderr" 'lama: ' "$2"
}

# ranks_have KEY ARGUMENT...: that member of each rank of a plan.
ranks_have() {
    lama plan --format json "${@:2}" | jq -r "[.ranks[].$1] | join(\" \")"
}

cpus() {
    ranks_have cpus "$@"
}

# Writes node.xml.
describe_node() {
    "$ROOT/contrib/describe-node" "$@" >node.xml
}
