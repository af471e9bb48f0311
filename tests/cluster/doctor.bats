# lama doctor on running jobs. Both nodes have two of this machine's CPUs, and share them.
# shellcheck disable=SC2016 # variables in single quotes are for the job's shell
# shellcheck disable=SC2030,SC2031 # helpers read the output of their own test
load cluster

setup_file() {
    need mpicc.openmpi mpicc.mpich NPmpich2 python3
    cluster_start --node real --nodes 2 --conf SlurmdParameters=config_overrides --node-conf CPUs=2
    build_patient "$FILES/bin/patient"
    for library in openmpi mpich; do
        mpicc.$library -O1 "$BATS_TEST_DIRNAME/programs/mpi_patient.c" -o "$FILES/bin/patient-$library"
    done
    install "$BATS_TEST_DIRNAME/programs/patient.py" "$FILES/bin/"
}

stop_job() {
    touch "$FILES/home/stop"
    eventually queue_is_empty
    rm -f "$FILES"/home/{stop,ready.*}
}

teardown() {
    stop_job && eventually all_nodes_are_idle
}

are_ready() {
    (($(find "$FILES/home" -name 'ready.*' | wc -l) >= $1))
}

# start_job READY 'SBATCH-OPTION...' SCRIPT: until so many processes are at work.
start_job() {
    stop_job
    # shellcheck disable=SC2086 # several options
    JOB=$(as_user sbatch --parsable --output=log $2 <<<"#!/bin/bash"$'\n'"$3")
    eventually are_ready "$1" || fail "$(<"$FILES/home/log")"
}

# examine STATUS [.STEP]
examine() {
    run "-$1" --separate-stderr as_user lama doctor --job "$JOB${2-}" --format json
}

# cured FINDINGS READY 'SBATCH-OPTION...' CAUSE PROGRAM: the advice takes the place of the cause.
cured() {
    start_job "$2" "$3" "srun $4 $5"
    examine 1
    equal "$(findings "$output")" "$1"
    ADVICE=$(jq -r '.findings[0].advice' <<<"$output")
    start_job "$2" "$3" "srun $ADVICE $5"
    examine 0
}

@test "shared-cpu is found, once for equal nodes, and is gone after its advice" {
    start_job 4 '-N2 -n4' 'srun taskset -c 1 patient'
    examine 1 .0
    equal "$(jq -c '.findings | map(del(.evidence))' <<<"$output")" \
        '[{"kind":"shared-cpu","node":"n1","ranks":[0,1],"advice":"--lama-map=even","alike":[{"node":"n2","ranks":[2,3]}]}]'
    run -1 as_user lama doctor --job "$JOB"
    contains "$output" 'shared-cpu on n1, and likewise n2' '2 ranks (0-1) have 2 busy threads on CPU 1, while 1 other CPU is idle' \
        '[  . 0,1]' 'rank 1 of step 0, patient: CPUs 1, 1 of 1 thread busy'
    cured shared-cpu:0,1 2 '-N1 -n2' --cpu-bind=map_cpu:0,0 patient
}

@test "too-many-threads is found, and is gone after its advice" {
    cured too-many-threads:0,1 2 '-N1 -n2' 'env OMP_NUM_THREADS=3' 'patient openmp'
    equal "$ADVICE" '--lama-map=even --lama-omp'
    cured too-many-threads:0 1 '-N1 -n1 -c2' 'taskset -c 0' 'patient threads=1'
    cured too-many-threads:0,1 2 '-N1 -n2' --cpu-bind=none 'patient openmp'
}

@test "idle-cpus is found, and is gone after its advice" {
    cured idle-cpus:0 1 '-N1 -n1 -c2' '-c2 env OMP_NUM_THREADS=1' 'patient openmp'
    start_job 1 '-N2 -n4' 'srun -N1 -n2 patient'
    examine 1
    equal "$(jq -c '.findings[] | [.kind, .node, .ranks]' <<<"$output")" '["idle-cpus","n2",[]]'
    examine 0 .0
    start_job 1 '-N1 -n2' 'srun -n1 --mpi=pmi2 patient-mpich'
    examine 1
    start_job 2 '-N1 -n2' "srun --mpi=pmi2 $(jq -r '.findings[].advice' <<<"$output") patient-mpich"
    examine 0
}

@test "steps and mpiruns that run side by side are told to take a part each" {
    for launch in 'srun --overlap -n1 taskset -c 0 patient' 'mpirun.openmpi -n 1 --bind-to core patient-openmpi'; do
        start_job 2 '-N1 -n2' "$launch & $launch & wait"
        examine 1
        equal "$(findings "$output") $(jq -r '.findings[].advice' <<<"$output")" 'shared-cpu:0,0 --lama-map=even --lama-part=0/2'
    done
    start_job 2 '-N1 -n2' 'for part in 0 1; do srun --overlap -n1 --lama-map=even --lama-part=$part/2 patient & done; wait'
    examine 0
}

# sound READY RANKS 'SBATCH-OPTION...' SCRIPT
sound() {
    start_job "$1" "$3" "$4"
    examine 0 || fail "a false alarm on: $4" || return
    equal "$4: $(jq '[.nodes[].ranks[]] | length' <<<"$output")" "$4: $2"
}

@test "no false alarm on plain, wrapped and threaded jobs" {
    sound 4 4 '-N2 -n4' 'srun patient'
    sound 1 1 -n1 'patient'
    sound 2 2 '-N1 -n2' 'srun --cpu-bind=none patient sleepers=20'
    sound 2 2 '-N1 -n2' 'srun patient poller=1000'
    sound 2 2 '-N1 -n2' 'srun bash -c "timeout 60 patient | cat; true"'
    sound 2 2 '-N1 -n2' 'srun env -i /run/sandbox/bin/patient'
    sound 2 2 '-N1 -n2' 'for _ in a b; do srun --exact -n1 patient & done; wait'
    sound 2 2 '-N1 -n2' 'patient & patient & wait'
    sound 4 4 '-N1 -n2' 'srun --overcommit -n4 patient'
    sound 1 1 '-n1 -c2' 'srun -c2 patient openmp'
    sound 1 1 '-n1 -c2' 'OMP_PROC_BIND=true OMP_WAIT_POLICY=passive patient openmp'
    sound 2 2 '-N2 -n2 -c2' 'srun -c2 --lama-omp patient openmp'
}

@test "no false alarm on MPI jobs" {
    sound 2 2 '-N1 -n2' 'srun --mpi=pmix patient-openmpi'
    sound 2 2 '-N1 -n2' 'srun --mpi=pmi2 patient-mpich'
    sound 4 4 '-N2 -n4' 'srun --mpi=pmi2 --lama-mpi patient-mpich'
    sound 4 4 '-N2 -n4' 'mpirun.openmpi patient-openmpi'
    sound 2 2 '-N1 -n2' 'mpiexec.mpich -n 2 patient-mpich'
    sound 4 4 '-N2 -n4' 'mpiexec.mpich patient'
    sound 1 2 '-N1 -n2' 'srun --mpi=pmi2 NPmpich2 -l 8 -u 8 -n 999999999 -o ready.netpipe & until [ -e stop ]; do sleep 0.1; done'
}

@test "no false alarm on Python jobs" {
    sound 2 2 '-N1 -n2' 'srun patient.py'
    sound 1 1 -n1 'srun patient.py threads 4'
    sound 2 1 '-n1 -c2' 'srun -c2 patient.py processes 2'
    sound 2 1 '-n1 -c2' 'patient.py processes 2'
}

@test "a command's srun is followed to its nodes, and --pid sends its user there" {
    run -1 --separate-stderr as_user lama doctor --format json -- srun -N2 -n4 taskset -c 0 patient seconds=3
    equal "$(findings "$output") $(jq -c '[.nodes[].node]' <<<"$output")" 'shared-cpu:0,1 ["n1","n2"]'
    run -1 user_script 'srun patient sleep seconds=2 & sleep 0.3; lama doctor --pid $!'
    contains "$output" 'For those of srun, use --job'
}

@test "a job that is not running, is another user's or ends meanwhile gets a message" {
    local pending
    start_job 2 '-N2 --exclusive' 'srun -n2 patient sleep'
    pending=$(as_user sbatch --parsable --output=/dev/null --wrap true)
    run -1 as_user lama doctor --job "$pending"
    contains "$output" "job $pending is pending"
    run -1 as_root lama doctor --job "$JOB"
    contains "$output" "job $JOB belongs to nobody"
    run -1 as_user lama doctor --job "$JOB.7"
    contains "$output" "step $JOB.7 is not running"
    run -1 as_user lama doctor --pid 1
    contains "$output" "process 1 is another user's"
    run -1 user_script "(sleep 1; scancel $JOB) & lama doctor --job $JOB --seconds 5"
    contains "$output" "job $JOB has ended or stopped while it was observed"
    eventually queue_is_empty
    run -1 as_user lama doctor --job "$JOB"
    contains "$output" 'has ended or is no longer running (CANCELLED)'
    run -1 as_user lama doctor --job 99999
    contains "$output" 'Slurm knows no job 99999'
}

@test "it needs no plugin" {
    cp "$FILES/etc/plugstack.conf" "$BATS_TEST_TMPDIR"
    : >"$FILES/etc/plugstack.conf"
    start_job 2 '-N1 -n2' 'srun taskset -c 0 patient'
    run as_user lama doctor --job "$JOB" --format json
    cp "$BATS_TEST_TMPDIR/plugstack.conf" "$FILES/etc/"
    equal "$(findings "$output")" shared-cpu:0,1
}
