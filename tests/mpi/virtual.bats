# Many ranks in a process: what runs, what is refused, and how they move.
load mpi

setup_file() {
    cluster_start --node 'pack:1 core:4 pu:1' --nodes 2
    build_programs "$FILES/bin" messages types errors collectives reductions communicators windows own_state moved_objects moved_windows neighbours hosted adaptive handover locked
}

# homes PROCESSES VRUN-ARGUMENT...: the ranks' processes, each time that the program tells them.
homes() {
    vrun "-n$1" lama-vrun "${@:2}" | grep '^[0-9]'
}

# refused STATUS MESSAGE ARGUMENT...
refused() {
    run "-$1" as_user lama-vrun "${@:3}"
    contains "$output" "$2"
}

@test "the library's test programs pass, in one process, in several, and on two nodes" {
    for program in messages types errors collectives reductions communicators windows; do
        passes $program -n1 lama-vrun --ranks 4
        passes $program -N1 -n2 lama-vrun --ranks 5 --mapping round-robin
        passes $program -N2 -n3 --mpi=pmix lama-vrun --ranks 6
    done
}

@test "a short message to a rank that waits in the same process keeps MPI's rules" {
    passes handover -n1 lama-vrun --ranks 2
    passes handover -N1 -n2 lama-vrun --ranks 4
    passes handover LINK=ucx -n1 env UCX_TLS=tcp lama-vrun --ranks 2
}

@test "a sum has the same bits as without lama-vrun, wherever the ranks are" {
    local expected
    expected=$(mpi -N1 -n4 reductions rounding_is_the_same_everywhere)
    contains "$expected" digest
    equal "$(vrun -N2 -n3 lama-vrun --ranks 4 reductions rounding_is_the_same_everywhere)" "$expected"
}

@test "the ranks start in blocks, in turns, or by the processes' speeds" {
    equal "$(homes 3 --ranks 7 hosted where)" '0 0 0 1 1 2 2'
    equal "$(homes 3 --ranks 7 --mapping round-robin hosted where)" '0 1 2 0 1 2 0'
    equal "$(homes 3 hosted where)" '0 1 2'
    equal "$(homes 3 --ranks 2 hosted where)" '0 1'
    # Both share a CPU, of which the kernel gives process 1 a seventieth.
    # shellcheck disable=SC2016 # the task expands it
    run -0 vrun -N1 -n2 sh -c 'exec taskset -c 0 nice -n $((19 * SLURM_PROCID)) lama-vrun --ranks 20 --mapping proportional hosted where'
    [[ ${lines[0]} == '0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 '* ]]
}

@test "a thousand ranks run in a process" {
    equal "$(homes 1 --ranks 1000 hosted where | wc -w)" 1000
}

@test "ranks move within a node and between nodes, with all that is theirs" {
    for program in own_state moved_objects moved_windows; do
        passes $program -N1 -n2 lama-vrun --ranks 5 --balancer rotate </dev/null
        passes $program -N2 -n3 lama-vrun --ranks 4 --balancer rotate </dev/null
    done
    passes moved_objects RENDEZVOUS=get CREDITS=10k -N2 -n2 lama-vrun --ranks 3 --balancer rotate </dev/null
    passes moved_windows ATOMICS=network -N2 -n2 lama-vrun --ranks 3 --balancer rotate </dev/null
}

@test "a program for Adaptive MPI runs, and its ranks move one by one" {
    passes adaptive -N1 -n2 lama-vrun --ranks 5 --balancer rotate </dev/null
    passes adaptive -N2 -n3 lama-vrun --ranks 7 --balancer rotate </dev/null
}

@test "no rank moves alone while there is a window, in which others could wait for a lock" {
    run -0 vrun -N2 -n3 -m cyclic lama-vrun locked
    contains "$output" 'AMPI_Migrate_to_pe moves no rank while the job has an MPI window'
    equal "$(grep ^process <<<"$output" | sort | xargs)" 'process 0 process 2'
}

@test "the library's test programs pass while their ranks are moved by the clock" {
    for program in collectives reductions communicators; do
        passes $program -N2 -n3 lama-vrun --ranks 5 --balancer rotate --balance-every 0.001 </dev/null
    done
}

@test "locks, children and signals are each rank's own" {
    passes neighbours -n2 lama-vrun --ranks 5 --balancer rotate </dev/null
}

@test "a process without ranks outlives a signal that the ranks do" {
    # shellcheck disable=SC2016 # the script expands it
    run -0 user_script 'srun --mpi=pmi2 -n3 lama-vrun --ranks 2 hosted ignore_and_await_a_signal </dev/null &
        until [[ -e ready ]]; do sleep 0.1; done
        scancel --signal=USR1 "$(squeue --noheader --steps --format=%i)" && sleep 0.5 && rm ready && wait $!'
    contains "$output" passed
}

@test "the balancers spread the load that is given, measured, or measured with a pause" {
    equal "$(homes 2 --ranks 8 hosted given_load given_load)" '0 0 1 1 1 1 1 1'
    equal "$(homes 2 --ranks 8 --balancer greedy hosted given_load)" '0 1 0 1 1 1 1 1'
    equal "$(homes 2 --ranks 8 --balancer none hosted given_load)" '0 0 0 0 1 1 1 1'
    [[ $(homes 2 --ranks 4 hosted measured_load) == @('0 1'|'1 0')' 1 1' ]]
    [[ $(homes 2 --ranks 4 hosted paused_load) == '0 0 '@('0 1'|'1 0') ]]
    run -0 vrun -n2 lama-vrun --ranks 8 --report hosted given_load
    contains "$output" 'process 1 starts with 4 ranks' '2 ranks moved in' 'had 2.00 times its share, and has 1.00'
}

@test "the traffic balancer brings together the ranks that talk" {
    equal "$(homes 2 --ranks 8 hosted pairs_talk)" '0 0 0 0 1 1 1 1'
    [[ $(homes 2 --ranks 8 --balancer traffic hosted pairs_talk) =~ ^(([01] ){3}[01])\ (.*)$ ]]
    equal "${BASH_REMATCH[3]}" "${BASH_REMATCH[1]}"
    equal "$(tr -cd 1 <<<"${BASH_REMATCH[0]}")" 1111
}

@test "a rank that holds something immovable stays, and the reason is given" {
    run -0 vrun -n2 lama-vrun --ranks 10 --balancer rotate hosted hold_on
    contains "$output" '0 0 0 0 1 0 0 0 0 0' 'rank 1 cannot move while it has a pipe or a socket open' \
        'rank 2 cannot move to process 1, and stays in 0 from now on: it has a shared mapping' \
        'rank 3 cannot move while it has locked a file'
    run -0 vrun -n2 lama-vrun --ranks 4 --balancer rotate hosted share_a_deleted_file
    contains "$output" '0 0 0 0' 'cannot move while it shares a deleted file'
    run -0 vrun -N1 -n2 lama-vrun --ranks 4 --balancer rotate hosted shared_window
    contains "$output" 'cannot move while it has a window of shared memory'
    equal "$(grep '^[0-9]' <<<"$output" | sort)" $'0 0 1 1\n1 1 0 0'
    run -0 vrun -n2 lama-vrun --ranks 4 --balancer rotate hosted mpi_file
    contains "$output" 'cannot move while it has an MPI file open'
    equal "$(grep '^[0-9]' <<<"$output" | sort | xargs) $(<"$FILES/home/data")" '0 0 1 1 1 1 0 0 abcd'
    run -0 vrun -n2 lama-vrun --ranks 4 --balancer rotate hosted requests
    contains "$output" 'rank 0 cannot move while it has a partitioned request or a persistent collective' \
        'rank 1 cannot move while it has an MPI_Isendrecv' 'rank 2 cannot move while it has a message in an automatic buffer'
    equal "$(grep '^[0-9]' <<<"$output" | sort)" $'0 0 1 0\n1 1 0 1'
    run -0 mpi -n2 lama-vrun --ranks 4 --balancer rotate --report hosted balance <<<unread
    contains "$output" '0 1 0 0' 'rank 0 cannot move while it has input to come'
}

@test "rank 0 moves even if the end of an empty input comes after the job has started" {
    run -0 vrun -n2 sh -c 'sleep 0.2 | lama-vrun --ranks 4 --balancer rotate hosted balance'
    contains "$output" '1 1 0 0'
}

@test "a process on a CPU with other features turns a rank away" {
    # shellcheck disable=SC2016 # the task expands it
    run -0 vrun -n2 sh -c '[ $SLURM_PROCID = 0 ] || export GLIBC_TUNABLES=glibc.cpu.hwcaps=-SSE4_2
        exec lama-vrun --ranks 2 --balancer rotate hosted balance balance'
    contains "$output" '0 1' 'it started on a CPU with SSE4_2, and this one lacks it' 'without SSE4_2, and this one has it'
}

@test "the traffic of ranks that move is recorded as that of ranks that do not" {
    as_user LAMA_RECORD=moved.csv srun --mpi=pmi2 -n2 lama-vrun --ranks 4 --balancer rotate hosted pairs_talk </dev/null
    as_user LAMA_RECORD=plain.csv srun --mpi=pmi2 -N1 -n4 hosted pairs_talk
    contains "$(<"$FILES/home/moved.csv")" 0,2,100000,1
    diff <(tail -n +2 "$FILES/home/moved.csv") <(tail -n +2 "$FILES/home/plain.csv")
}

@test "a timeline follows the ranks that move, and has each process's load" {
    run -0 vrun -N2 -n2 --lama-record=timed.csv --lama-timeline lama-vrun --ranks 4 --balancer rotate hosted balance
    run -0 lama traffic "$FILES/home/timed.csv" --format trace
    equal "$(jq -c '[.traceEvents[] | select(.name == "move") | "\(.args.from)>\(.args.to)"] | join(" ")' <<<"$output")" \
        '"0>1 0>1 1>0 1>0"'
    # A process runs one rank at a time.
    equal "$(jq -c '[.traceEvents[] | select(.ph == "C")] | group_by(.name) |
        map([.[0].name, (map(.args.load) | add / length | . > 0 and . <= 1)])' <<<"$output")" '[["process 0",true],["process 1",true]]'
}

@test "a stack overflow is reported with its rank, and --stack-size is the cure" {
    run ! vrun -n2 lama-vrun --ranks 4 --stack-size 1M hosted two_megabytes_of_stack
    contains "$output" 'rank 2: stack overflow: it needs more than 1024k. Raise --stack-size'
    run -0 vrun -n2 lama-vrun --ranks 4 --stack-size 3M hosted two_megabytes_of_stack
}

@test "a crash, an early exit, a thread or a wrong AMPI_Migrate ends the job with the cause" {
    run -139 as_user lama-vrun --ranks 4 hosted crash
    contains "$output" 'rank 2: Segmentation fault'
    run -7 as_user lama-vrun --ranks 4 hosted leave
    contains "$output" 'rank 2: it ends with status 7 before MPI_Finalize'
    run ! vrun -n2 lama-vrun --ranks 4 hosted thread
    contains "$output" 'rank 1: it starts a thread, and a virtual rank can have none'
    run ! vrun -n2 lama-vrun --ranks 4 hosted disagree
    contains "$output" 'all ranks must call AMPI_Migrate, with the same keys'
}

@test "without lama-vrun, balancing does nothing and a checkpoint is refused" {
    equal "$(mpi -n2 hosted given_load save | grep -v passed)" $'0 1\nrefused'
}

@test "more ranks than a process has mappings for are refused before a second one has started" {
    local most
    most=$(</proc/sys/vm/max_map_count)
    ((most < 100000)) || skip 'this machine allows many mappings'
    refused 1 'rank 0: this process has' --ranks $((most / 20)) hosted where
    contains "$output" 'suffice for about' 'raise vm.max_map_count to'
}

@test "a wrong command line is refused" {
    refused 2 '--checkpoint-every=5x: give a time' --checkpoint-every 5x hosted
    refused 2 '--balance-every=-1: give a time' --balance-every -1 hosted
    refused 2 '--give-up-after=nan: give a time from 1s up' --give-up-after nan hosted
    refused 2 '--save-on=USR1,KILL: give none, or some of' --save-to saved --save-on USR1,KILL hosted
    refused 2 'need --save-to=FOLDER' --save-every 1m hosted
    refused 2 'the program is missing' --ranks 3
    refused 2 '--ranks=0: give a number from 1' --ranks 0 hosted
    refused 2 'give one of block, round-robin, proportional' --mapping cyclic hosted
    refused 2 'give one of refine, greedy, traffic' --balancer best hosted
    refused 2 'give a size from 64k up' --stack-size 8MB hosted
    refused 2 '--colour is no option' --colour hosted
    refused 1 'a stack can have' --ranks 100000 --stack-size 1G hosted
}

@test "a program that cannot be a virtual rank is refused" {
    need mpicc.openmpi
    cd "$FILES/home"
    echo 'int main(void) { return 0; }' >empty.c
    cc -no-pie empty.c -o fixed
    cc -static-pie empty.c -o static
    mpicc.openmpi -Wl,--no-as-needed empty.c -o for-open-mpi
    cc empty.c -o for-arm
    printf '\267' | dd of=for-arm bs=1 seek=18 conv=notrunc status=none
    refused 1 'cannot run nothing: No such file' nothing
    refused 1 'is not position-independent' ./fixed
    refused 1 'is linked statically' ./static
    refused 1 'is for another architecture' ./for-arm
    refused 1 'is built for Open MPI' ./for-open-mpi
    refused 1 'is no compiled program' where
}

@test "a kernel without syscall user dispatch is refused" {
    need strace
    run -1 as_user strace -o /dev/null -e inject=prctl:error=EINVAL lama-vrun hosted
    contains "$output" 'virtual ranks need Linux 5.11 or later'
}
