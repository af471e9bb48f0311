# Checkpoints in memory, and jobs that outlive the loss of a process or a node.
# shellcheck disable=SC2016 # variables in single quotes are for the tasks
load mpi
load ../conda

setup_file() {
    cluster_start --node 'pack:1 core:4 pu:1' --nodes 4 --conf PreemptType=preempt/partition_prio --conf PreemptMode=REQUEUE \
        --conf 'PartitionName=urgent Nodes=ALL PriorityTier=2' --conf 'PartitionName=spare Nodes=ALL GraceTime=30'
    build_programs "$FILES/bin" survivor hosted
    install "$BATS_TEST_DIRNAME/programs/kill_at_random" "$FILES/bin/"
    RESULT=$(vrun -n1 lama-vrun --ranks 12 survivor 40)
    LOG=$(<"$FILES/home/steps.log")
    export RESULT LOG
}

setup() {
    cd "$FILES/home" || return
    rm -rf saved steps.log task.*
}

# job SRUN-OPTION... -- VRUN-ARGUMENT...: each task notes its process. $AROUND may start task 0.
job() {
    local options=()
    while [[ $1 != -- ]]; do options+=("$1") && shift; done
    mpi "${options[@]}" --no-kill -K0 sh -c 'echo $$ >task.$SLURM_PROCID; [ $SLURM_PROCID = 0 ] && around=$1
        shift; exec $around lama-vrun --ranks 12 "$@"' sh "${AROUND-}" "${@:2}" <"${INPUT-/dev/null}"
}

is_unharmed() {
    equal "$(grep ^result <<<"$output")" "$RESULT" && equal "$(<steps.log)" "$LOG"
}

has_done_steps() {
    [[ -e steps.log ]] && (($(wc -l <steps.log) >= $1))
}

# start SRUN-OPTION... [-- VRUN-ARGUMENT...]: a slow job, until it has a checkpoint.
start() {
    [[ $* == *' -- '* ]] || set -- "$@" -- --give-up-after=2 survivor 40 every=5 pause=50
    job "$@" &>job.out &
    JOB=$!
    eventually has_done_steps 7
}

# finish [STATUS]
finish() {
    local status=0
    wait $JOB || status=$?
    output=$(<job.out)
    equal $status "${1-$status}" || fail "$output"
}

signal_tasks() {
    local task
    for task in "${@:2}"; do as_root kill "-$1" "$(<"task.$task")"; done
}

@test "a job with checkpoints in memory and no loss ends as any other" {
    run -0 job -N3 -n3 -- survivor 40 every=10
    equal "$output" "$RESULT"
}

@test "it outlives a process, with the same bits and the same log, under either PMI and over any link" {
    for launch in '-N3 -n3' '-N1 -n3' 'LINK=ucx -N1 -n3' '-N2 -n5 --mpi=pmix'; do
        # shellcheck disable=SC2086 # several options
        run -137 job $launch -- survivor 40 every=10 die=1@15
        is_unharmed
        contains "$output" 'the process of task 1 is lost: it has died' 'goes on from its checkpoint in memory' \
            'the job ends with status 0'
    done
}

@test "it outlives one loss after another, from one checkpoint too, down to one process" {
    run -137 job -N4 -n4 -- survivor 40 every=10 die=0@13 die=3@16 die=1@33
    is_unharmed
    contains "$output" 'in 3 processes' 'in 2 processes' 'in 1 process,'
}

@test "the survivors share the lost ranks evenly" {
    run -137 job -N3 -n3 -- hosted given_loss
    equal "$(grep '^[0-9]' <<<"$output" | tr ' ' '\n' | sort | uniq -c | xargs)" '6 0 6 2'
}

# A process that starts over calls close_range. Saving rank 0 calls statx for its log, and so does loading it.
@test "it outlives a loss in a checkpoint, in a roll call, and while the copies are made double again" {
    need strace
    local call
    AROUND='strace -f -o /dev/null -e inject=statx:signal=KILL:when=3' run -137 job -N4 -n4 -- survivor 40 every=10
    is_unharmed
    contains "$output" 'task 0 is lost'
    for call in close_range statx:when=2; do
        rm steps.log
        start -N4 -n4 -- survivor 40 every=40 pause=50
        as_root strace -f -o /dev/null -e inject=$call:signal=KILL -p "$(<task.0)" 2>tracer.out &
        eventually grep -q attached tracer.out
        signal_tasks KILL 2
        finish 137
        is_unharmed
        contains "$output" 'task 0 is lost' 'task 2 is lost'
        equal "$(count_lines "$output" 'goes on') $(count_lines "$output" 'in 2 processes')" '1 1'
        rm tracer.out
    done
}

@test "a rank's buddy is on another node, so all processes of a node may go at once" {
    start -N2 -n6
    signal_tasks KILL 0 1 2
    finish 137
    is_unharmed
}

@test "with both copies gone, it goes on from the files, or says what is lost" {
    start -N4 -n4 -- survivor 40 every=5 file=3 pause=50
    signal_tasks STOP 0 1 2 3 && signal_tasks KILL 1 2 && signal_tasks CONT 0 3
    finish 137
    is_unharmed
    contains "$output" 'goes on from its checkpoint in /run/sandbox/home/saved'
    rm steps.log
    start -N4 -n4
    signal_tasks STOP 0 1 2 3 && signal_tasks KILL 1 2 && signal_tasks CONT 0 3
    finish 137
    contains "$output" 'the job cannot go on: both copies of ranks 3, 4, 5 are lost' 'the job ends with status 1'
    lacks "$output" result
}

@test "a checkpoint in files that is newer than the one in memory is taken" {
    run -137 job -N3 -n3 -- survivor 40 every=20 file=10 die=2@12 die=0@14
    is_unharmed
    contains "$output" 'checkpoint in /run/sandbox/home/saved, in 2' 'checkpoint in memory, in 1'
}

@test "if a file has gone that was open at the checkpoint in memory, it goes on from the files" {
    run -137 job -N3 -n3 -- survivor 40 every=10 file=3 scratch=11 die=1@15
    is_unharmed
    contains "$output" 'the checkpoint in memory is of no use: rank 0: it has /run/sandbox/home/scratch.new open' \
        'goes on from its checkpoint in /run/sandbox/home/saved'
}

@test "a rollback does not cut a file that has been written anew" {
    start -N3 -n3
    signal_tasks STOP 0 1 2 && seq 10000 >steps.log && signal_tasks KILL 1 && signal_tasks CONT 0 2
    finish 137
    contains "$output" 'another file has that name now' 'the job ends with status 1'
    equal "$(tail -n 1 steps.log)" 10000
}

@test "a rank's child does not outlive a rollback" {
    echo 'kill -KILL $(cat task.1) 2>/dev/null; sleep 2; echo done >>child.log' >script
    run -137 as_user COMMAND='. ./script' srun --mpi=pmi2 --no-kill -K0 -N1 -n3 \
        sh -c 'echo $$ >task.$SLURM_PROCID; exec lama-vrun --ranks 12 survivor 40 every=10 command=15' </dev/null
    is_unharmed
    equal "$(<child.log)" 'done'
}

# bats test_tags=slow
@test "a process that stands still is killed, and a job that is suspended whole loses none" {
    for task in 0 1; do
        rm -f steps.log
        start -N2 -n2
        signal_tasks STOP $task
        finish 137
        is_unharmed
    done
    rm steps.log
    start -N3 -n3
    signal_tasks STOP 0 1 2 && sleep 3 && signal_tasks CONT 0 1 2
    finish 0
    equal "$output" "$RESULT"
}

# bats test_tags=slow
@test "of a job that is cut in two, only the larger part goes on" {
    start -N3 -n3
    for port in port1 port2 port3; do as_root bridge link set dev $port isolated on; done
    # The second and the third node still reach each other, by way of srun's host.
    as_root sysctl -q net.ipv4.ip_forward=1 net.ipv4.conf.{all,bridge}.send_redirects=0
    as_root ip -n n2 route add 10.77.1.4 via 10.77.0.1
    as_root ip -n n3 route add 10.77.1.3 via 10.77.0.1
    finish 1
    for port in port1 port2 port3; do as_root bridge link set dev $port isolated off; done
    is_unharmed
    contains "$output" 'task 0 is lost: it does not answer' 'task 0 reaches only 1 of 3 processes' 'the job ends with status 0'
}

@test "a rank reads the same input again after a rollback, in whichever process" {
    seq 100 139 >numbers
    run -0 mpi -n1 lama-vrun --ranks 12 survivor 40 input <numbers
    local RESULT=$output LOG writer
    LOG=$(<steps.log)
    INPUT=numbers run -137 job -N3 -n3 -- survivor 40 input every=10 die=1@15 die=0@27
    is_unharmed
    INPUT=numbers run -137 job -N3 -n3 --input=0 -- survivor 40 input every=10 die=1@27
    is_unharmed
    mkfifo unending && exec {writer}<>unending && cat numbers >unending
    INPUT=unending run -0 job -N3 -n3 -- survivor 40 input every=10
    exec {writer}>&-
    is_unharmed
    INPUT=numbers run -137 job -N3 -n3 --input=0 -- survivor 40 input every=10 die=0@27
    contains "$output" 'this process does not have the input that it reads'
}

@test "a program's own crash ends the job at once" {
    run -139 job -N3 -n3 -- survivor 40 every=10 crash=15
    equal "$(count_lines "$output" 'Segmentation fault')" 1
    lacks "$output" 'goes on' 'is lost'
}

@test "a launch that cannot survive a loss is told so at the first checkpoint" {
    run -0 vrun -N2 -n2 lama-vrun survivor 9 every=3
    equal "$(count_lines "$output" 'if it loses a node. Give srun --no-kill -K0')" 1
    run -0 vrun -N1 -n2 -k -K -W 5 lama-vrun survivor 9 every=3
    contains "$output" 'if it loses a process. Give srun --no-kill -K0 --wait=0'
    run -0 as_user SLURM_KILL_BAD_EXIT=1 srun --mpi=pmi2 -N1 -n2 lama-vrun survivor 9 every=3 </dev/null
    contains "$output" 'if it loses a process'
    run -0 vrun -n1 lama-vrun --ranks 2 survivor 9 every=3
    contains "$output" 'no checkpoints are kept in memory' 'it has only one process' result
}

@test "a program without AMPI_Migrate is saved and balanced by the clock" {
    run -137 job -N3 -n3 -- --checkpoint-every=0.05 --balance-every=0.1 --balancer=rotate --report survivor 40 pause=10 die=1@25
    is_unharmed
    contains "$output" '12 ranks moved' 'goes on from its checkpoint in memory'
    run -0 job -N2 -n2 -- --save-every=0.1s --save-to=saved survivor 40 pause=10
    run -0 vrun -n3 lama-vrun --restart saved survivor
    is_unharmed
}

# bats test_tags=slow
@test "the clock's first checkpoint comes at the first collective, or soon after one that fails" {
    run -137 job -N3 -n3 -- --checkpoint-every=1h survivor 40 die=1@2
    is_unharmed
    run -137 job -N3 -n3 -- --checkpoint-every=1h survivor 40 pipe=2 pause=100 die=1@39
    is_unharmed
    equal "$(count_lines "$output" 'no checkpoint: rank 0 cannot be saved while it has a pipe')" 1
}

@test "neither the program's own sync points nor a rollback put off a saving" {
    start -N3 -n3 -- --save-to=saved survivor 40 every=1 pause=50
    signal_tasks STOP 0 1 2 && signal_tasks USR1 0 1 2 && signal_tasks KILL 1 && signal_tasks CONT 0 2
    finish 137
    contains "$output" 'the job is saved in' 'the job ends with status 75'
    run -0 vrun -n2 lama-vrun --restart saved survivor
    is_unharmed
    rm -r saved
    run -0 job -N3 -n3 -- --save-to=saved --save-every=0.01 survivor 40 every=1
    [[ -e saved/lama-checkpoint ]]
}

@test "when it is warned or preempted, the cookbook's job saves itself, is requeued, and resumes" {
    local id
    equal "$(sed -n '/^```sh$/,/^```$/p' "$ROOT/docs/cookbook.md" | grep -v '^```')" "$(<"$ROOT/contrib/examples/requeue.sbatch")"
    sed 's/ranks=16/ranks=12/' "$ROOT/contrib/examples/requeue.sbatch" >requeue.sbatch
    id=$(as_user sbatch --parsable --partition=spare --output=requeued.out requeue.sbatch survivor 40 pause=100)
    is_pending() { [[ $(as_root squeue --noheader --format=%T) == PENDING ]]; }
    resume() {
        eventually is_pending
        sleep 1.1 # Slurm would wait for two minutes, and tells two runs apart by their seconds
        eventually as_root scontrol update JobId="$id" StartTime=now
    }
    eventually has_done_steps 3
    as_root scancel --signal=USR1 "$id"
    resume
    eventually has_done_steps 10
    as_user srun --quiet --partition=urgent --exclusive -N4 true
    resume
    eventually queue_is_empty
    output=$(<requeued.out)
    is_unharmed
    equal "$(count_lines "$output" "the job is saved in .*/saved.$id, and stops") $(as_root scontrol show job "$id" | grep -oP '(Restarts|ExitCode)=\K\S+' | xargs)" '2 2 0:0'
}

@test "a kill at a random moment changes nothing" {
    for links in -N1 -N3; do
        run -0 as_user kill_at_random 1 4 ^result $links -n3 -- --ranks 12 survivor 100 every=2
        [[ $output == '4 right, '[1-4]' rolled back' ]] || fail "$output"
    done
}

# bats test_tags=slow
@test "nor does it in a hundred runs on shared memory, and a hundred over UCX" {
    for links in -N1 -N3; do
        PATIENCE=900 run -0 as_user kill_at_random 1 100 ^result $links -n3 -- --ranks 12 survivor 100 every=2
        echo "# $links: $output" >&3
        [[ $output =~ ^'100 right, '(9.|100)' rolled back'$ ]] || fail "$output"
    done
}

# Its RPATH has a folder that the package lacks, so it runs from a copy that has it.
# bats test_tags=slow
@test "nor does it in OpenFOAM's flow in a cavity, at any step or digit" {
    conda_environment openfoam=2412 mpich
    local foam=(WM_PROJECT_DIR="$CONDA" OPENBLAS_NUM_THREADS=1)
    mkdir -p foam/{bin,lib}
    cp "$CONDA/bin/icoFoam" foam/bin/
    ln -s "$CONDA"/lib/*.so* foam/lib/
    ln -s "$CONDA/lib/mpich-3.3" foam/lib/sys-mpich
    as_user sh -s 60 24 <"$ROOT/tests/bench/programs/applications/cavity"
    sed -i 's/Subdomains 2/Subdomains 4/; s/(2 1 1)/(2 2 1)/' system/decomposeParDict
    echo 'writePrecision 17;' >>system/controlDict
    as_user "${foam[@]}" "$CONDA/bin/blockMesh"
    as_user "${foam[@]}" "$CONDA/bin/decomposePar"
    for links in -N1 -N3; do
        PATIENCE=900 run -0 as_user "${foam[@]}" kill_at_random 1 20 '^(Courant|time step|End)' $links -n3 -- \
            --ranks 4 --checkpoint-every 0.3 foam/bin/icoFoam -parallel
        echo "# $links: $output" >&3
        [[ $output =~ ^'20 right, '(1[5-9]|20)' rolled back'$ ]] || fail "$output"
        grep -Eq '^Courant Number mean: 0\.[0-9]{16}' output
    done
}

# It comes last, as the node stays down.
@test "it outlives a node that Slurm finds to be down" {
    start -N3 -n3
    as_root ip link set port2 down
    as_root sh -c 'kill -KILL $(ip netns pids n2)'
    as_root scontrol update NodeName=n2 State=DOWN Reason=test
    finish
    is_unharmed
    contains "$output" 'task 1 is lost: it does not answer' 'the job ends with status 0'
    eventually queue_is_empty
    cluster_stop
}
