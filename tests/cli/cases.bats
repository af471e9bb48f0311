# Placements with their right answers; cases/README.md has the format.
load ../common

# Prints the ids of the cases that `lama plan` gets wrong. File names start from $1.
wrong_cases() {
    local cases=$BATS_TEST_TMPDIR/cases arguments
    jq -c 'select(.variables | not)' >"$cases"
    [[ -s $cases ]] || echo 'there are no cases'
    jq -r '. as $case | ["-n", .np,
            (.nodes | keys[] as $i | "--node=\(.[$i])", ($case.allowed[$i] // empty | "--allowed=\(.)")),
            (.options | to_entries[] | "--\(.key)" + if .value == true then "" else "=\(.value)" end)]
           | @tsv' "$cases" |
        while IFS=$'\t' read -ra arguments; do
            (cd "$1" && lama plan --format json "${arguments[@]}" 2>/dev/null) || echo $?
        done |
        jq -rs --slurpfile cases "$cases" '
            map(if type == "number" then . else .ranks | map([[.node, .cpus], .gpus, .nics, .mems]) end) as $answers
            | $cases | keys[] as $i | .[$i]
            | . as $case | ($answers[$i] | if type == "array" and ($case.mems | not) then map(.[3] = null) else . end) as $answer
            | select((.error // ([.expect, .gpus // [], .nics // [], .mems // []] | transpose)) != $answer) | .id'
}

# The same for the cases of `lama exec`, whose ranks are started as mpirun would start them.
wrong_exec_cases() {
    local case rank count arguments
    jq -c 'select(.variables)' | while read -r case; do
        count=$(jq .np <<<"$case")
        mapfile -t arguments < <(jq -r '"HWLOC_XMLFILE=\(.nodes[0])", (.env | to_entries[] | "\(.key)=\(.value)"),
            "lama", "exec", (.options | to_entries[] | "--\(.key)=\(.value)")' <<<"$case")
        for ((rank = 0; rank < count; rank++)); do
            env -i -C "$1" "PATH=$PATH" OMPI_COMM_WORLD{,_LOCAL}_{RANK=$rank,SIZE="$count"} "${arguments[@]}" jq -n env
        done | jq -rs --argjson case "$case" '. as $tasks
            | select($case.variables | with_entries(.key as $name | .value = [$tasks[][$name]]) != $case.variables) | $case.id'
    done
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

@test "the cases of shares, spare cores, parts and roles" {
    "$ROOT/contrib/describe-node" lumi-g >"$BATS_TEST_TMPDIR/lumi-g.xml"
    equal "$(wrong_cases "$BATS_TEST_TMPDIR" <"$BATS_TEST_DIRNAME/cases/shares.jsonl")" ''
}

@test "the cases on models of today's hardware, and on the machines in LAMA_CASES" {
    local folder=$BATS_TEST_DIRNAME/cases
    equal "$(wrong_cases "$folder" <"$folder/machines.jsonl")" ''
    equal "$(wrong_exec_cases "$folder" <"$folder/machines.jsonl")" ''
    for folder in ${LAMA_CASES:+"$LAMA_CASES"}; do
        equal "$(cat "$folder"/cases/{allocations,machines,mapping,shares,sites}.jsonl | wrong_cases "$folder")" ''
    done
}

@test "a wrong answer does not pass" {
    equal "$(wrong_cases . <<<'{"id":"x","nodes":["pu:2"],"np":1,"options":{},"expect":[[0,"1"]]}')" x
    equal "$(wrong_cases . <<<'{"id":"x","nodes":["pu:2"],"np":1,"options":{},"expect":[[0,"0"]],"gpus":["0"]}')" x
    equal "$(wrong_cases . <<<'{"id":"x","nodes":["pu:2"],"np":1,"options":{"membind":"local"},"expect":[[0,"0"]],"mems":["1"]}')" x
    equal "$(wrong_exec_cases "$BATS_TEST_DIRNAME/cases" <<<'{"id":"x","nodes":["topologies/model-npu.xml"],"np":1,"env":{},"options":{},"variables":{"LAMA_CPUS":["1"]}}')" x
}
