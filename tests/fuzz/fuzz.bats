# A short run of each target, always the same. For a long one, see ./run.
load ../common

fuzz() {
    need clang
    FRESH=yes run -0 "$BATS_TEST_DIRNAME/run" "$1" -seed=1 -runs=30000 -max_len=512
    contains "$output" 'Done 30000 runs'
}

@test "fuzz the options' grammar" {
    fuzz options
}

@test "fuzz CPU lists" {
    fuzz cpulist
}

@test "fuzz the site file" {
    fuzz site
}

@test "fuzz the ticket" {
    fuzz ticket
}

@test "fuzz an encoded topology" {
    fuzz topology
}

@test "fuzz the probe's answers and the node cache" {
    fuzz survey
}

@test "fuzz a rankfile" {
    fuzz rankfile
}

@test "fuzz the places that srun sends" {
    fuzz task_masks
}

@test "fuzz Slurm's texts on GPUs" {
    fuzz gres
}

@test "fuzz traffic files" {
    fuzz traffic
}

@test "fuzz Slurm's topology" {
    fuzz switches
}

@test "fuzz the guard on synthetic strings" {
    fuzz synthetic
}

@test "fuzz srun's command line" {
    fuzz command_line
}

@test "fuzz the MPI library's settings" {
    fuzz settings
}
