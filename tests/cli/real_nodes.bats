# What --job and --partition refuse before they ask Slurm. The rest is in tests/cluster.
load ../common

without_slurm() {
    PATH=$BATS_TEST_TMPDIR "$BUILD/lama" "$@"
}

@test "without Slurm's commands, --job, --partition and describe say what is missing" {
    for command in 'plan --job 7' 'plan --partition main' describe; do
        # shellcheck disable=SC2086 # a command is several words
        run -1 without_slurm $command
        contains "$output" 'cannot run scontrol' PATH
    done
}

@test "a job's id is a number, or one of an array or a heterogeneous job" {
    for id in '' 0 abc -5 7.0 7_ 7,8 '7 8' 7_1_2 99999999999; do
        run -2 without_slurm plan --job "$id"
        contains "$output" 'as squeue shows it'
    done
}

@test "only one option says what the nodes are" {
    for options in '--job 7 --partition a' '--job 7 --node pu:2' '--job 7 --hosts a' '--allowed 0 --job 7' \
        '--partition a --node pu:2' '--partition a --allowed 0' '--partition a --hosts x,y --nodes 3'; do
        # shellcheck disable=SC2086 # these are several words
        run -2 without_slurm plan $options
    done
    run -2 without_slurm describe main
    run -2 without_slurm describe --wait 0
}
