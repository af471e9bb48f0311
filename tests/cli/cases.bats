# Placements with their right answers; cases/README.md has the format.
load ../common

# Prints the ids of the cases that `lama plan` gets wrong. File names start from $1.
wrong_cases() {
    local cases=$BATS_TEST_TMPDIR/cases arguments
    cat >"$cases"
    [[ -s $cases ]] || echo 'there are no cases'
    jq -r '. as $case | ["-n", .np,
            (.nodes | keys[] as $i | "--node=\(.[$i])", ($case.allowed[$i] // empty | "--allowed=\(.)")),
            (.options | to_entries[] | "--\(.key)" + if .value == true then "" else "=\(.value)" end)]
           | @tsv' "$cases" |
        while IFS=$'\t' read -ra arguments; do
            (cd "$1" && lama plan --format json "${arguments[@]}" 2>/dev/null) || echo $?
        done |
        jq -rs --slurpfile cases "$cases" '
            map(if type == "number" then . else .ranks | map([[.node, .cpus], .gpus, .nics]) end) as $answers
            | $cases | keys[] as $i | .[$i]
            | select((.error // ([.expect, .gpus // [], .nics // []] | transpose)) != $answers[$i]) | .id'
}

@test "the cases on synthetic nodes" {
    equal "$(wrong_cases . <"$BATS_TEST_DIRNAME/cases/mapping.jsonl")" ''
}

@test "the cases on partly owned and unequal nodes" {
    equal "$(wrong_cases . <"$BATS_TEST_DIRNAME/cases/allocations.jsonl")" ''
}

@test "the computing centres' recipes" {
    "$ROOT/contrib/describe-node" lumi-g >"$BATS_TEST_TMPDIR/lumi-g.xml"
    equal "$(wrong_cases "$BATS_TEST_TMPDIR" <"$BATS_TEST_DIRNAME/cases/sites.jsonl")" ''
}

@test "the cases on real machines" {
    local folder=${LAMA_CASES:-$ROOT/../shared}
    [[ -d $folder/topologies ]] || skip "their topologies are not part of the project"
    equal "$(cat "$folder"/cases/*.jsonl | wrong_cases "$folder")" ''
}

@test "a wrong answer does not pass" {
    equal "$(wrong_cases . <<<'{"id":"x","nodes":["pu:2"],"np":1,"options":{},"expect":[[0,"1"]]}')" x
    equal "$(wrong_cases . <<<'{"id":"x","nodes":["pu:2"],"np":1,"options":{},"expect":[[0,"0"]],"gpus":["0"]}')" x
}
