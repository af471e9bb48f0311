# Record, place and confirm, on four pretend nodes.
# shellcheck disable=SC2016,SC2154 # single quotes are for the job's shell; bats sets $stderr
load cluster

NODE='pack:2 core:2 pu:1'

setup_file() {
    cluster_start --node "$NODE" --nodes 4
    cp -P "$BUILD"/.libs/libmpi.so* "$FILES/bin/"
    cc -I"$ROOT/comm/include" -I"$BUILD" "$ROOT/contrib/examples/halo.c" -L"$FILES/bin" -lmpi -Wl,-rpath,'$ORIGIN' -o "$FILES/bin/halo"
    "$ROOT/tests/cli/patterns" halo 7 4 4 1 7 >"$FILES/home/shuffled"
}

JOB='salloc -Q -N4 --exclusive'

bytes_between_nodes() {
    user_script "LAMA_MPI_COUNTERS=yes $JOB srun --mpi=pmix -n16 $* halo 5 2>&1" |
        awk -F 'bytes=' '/link=ucx/ { sum += $2 } END { print sum }'
}

@test "a shuffled halo exchange is recorded and placed, and then sends fewer bytes between nodes" {
    local face=65536 before after
    user_script "LAMA_RECORD=halo.csv $JOB srun --mpi=pmix -n16 --lama-map=core halo 5"
    before=$(bytes_between_nodes --lama-map=core)
    after=$(bytes_between_nodes --lama-traffic=halo.csv)
    # Four tiles of 2 x 2 cut 8 of the grid's 24 edges. The rest is the collectives'.
    equal $((after / face)) $((8 * 2 * 5))
    ((before > 2 * after))
}

@test "srun's order is the plan's, for traffic and for a grid" {
    cd "$FILES/home"
    for request in --traffic=shuffled --grid=4x4 '--grid=2x8 --map=node' '--traffic=shuffled --bind=socket'; do
        # shellcheck disable=SC2086 # a request is several words
        expected=$(planned --node "$NODE" --nodes 4 $request)
        equal "$(placed "$JOB srun -n16 ${request//--/--lama-} where")" "$expected"
        equal "$(placed "srun -N4 -n16 ${request//--/--lama-} where")" "$expected"
    done
    equal "$(placed srun -N1 -n4 --lama-grid=4 --lama-map=socket where)" "$(planned --node "$NODE" --grid 4 --map socket)"
}

@test "a file or a grid that does not suit the step is refused, before the job waits" {
    local last
    last=$(last_job JobId)
    run -1 as_user srun -n8 --lama-traffic=shuffled echo ran
    contains "$output" '--lama-traffic: shuffled has 16 ranks, and the job 8'
    run -1 user_script 'printf "src,dst,bytes\n0,1,x\n" >bad; srun -n2 --lama-traffic=bad echo ran'
    contains "$output" "bad, line 2: 'x' in column 3"
    equal "$(last_job JobId)" "$last"
    run -1 user_script "$JOB srun -n15 --lama-grid=4x4 echo ran"
    contains "$output" '4x4 has 16 ranks, and the job 15'
    run ! user_script 'SLURM_LAMA_ROLE=inner SLURM_LAMA_TICKET=1=0,0,0,0,0,0\;grid=2 SLURM_LAMA_SEATS_0=1,1 srun -n2 echo ran'
    contains "$output" 'the order of the ranks is damaged'
}

@test "explore lists each layout once, as srun's own options shape the step" {
    run -0 --separate-stderr user_script "$JOB lama explore --list -- srun -n16 true"
    contains "$stderr" '6 different layouts for 16 ranks on 4 nodes'
    equal "$(for map in "${lines[@]}"; do planned --node "$NODE" --nodes 4 "${map/lama-/}"; done | sort -u | wc -l)" 6
    run -0 --separate-stderr user_script "$JOB lama explore --list -- srun -N1 -n2 -c2 false"
    equal "$output" --lama-map=core
    contains "$stderr" '1 different layout for 2 ranks on 1 node'
}

@test "with traffic, explore starts from the least predicted cost, and tries the order too" {
    run -0 --separate-stderr user_script "$JOB lama explore --grid 16 --list -- srun -n16 true"
    contains "${lines[0]}" --lama-map=core '20.0% off the node'
    run -0 user_script "$JOB lama explore --traffic shuffled --tries 1 --repeat 1 -- srun -n16 true"
    contains "$output" ' --lama-traffic=shuffled' '1/2' 'any difference may be noise'
}

# Rank 1 prints 100 times its node's number, and some noise. It fails on the second socket of n1.
write_program() {
    install /dev/stdin "$FILES/bin/scored" <<'END'
#!/bin/bash
[[ $SLURM_PROCID == 1 ]] || exit 0
[[ $SLURMD_NODENAME:$LAMA_CPUS != n1:2 ]] || { echo 'this socket is broken' && exit 3; }
echo "step 1: rate 5" && echo "final rate = ${SLURMD_NODENAME#n}0$((RANDOM % 10)).5 MB/s"
END
}

@test "explore ranks by the program's number, reports a failed run, and ends with the options" {
    write_program
    run -0 --separate-stderr user_script "$JOB lama explore --tries 3 --repeat 4 --metric rate --highest --smt 1 -- srun -n16 scored"
    equal "${lines[-1]}" '--lama-map=node --lama-smt=1'
    contains "$output" "The best beats Slurm's default in every run" '--lama-map=socket --lama-smt=1  (2 failed)' 'the default'
    contains "$stderr" '[######..................] 4/16' 'has failed with status 3: this socket is broken'
    equal "$(grep -m 4 '^\[' <<<"$stderr" | grep -o -- '--lama.*' | cut -d' ' -f1 | sort -u | wc -l)" 4
}

@test "explore says when the differences are noise" {
    run -0 user_script "$JOB lama explore --tries 1 --repeat 4 --metric 'score (.*)' -- srun -n2 echo score 7"
    contains "$output" '+0.0% noise' "No map beats Slurm's default, but its lead is noise"
    run -1 user_script "$JOB lama explore --tries 1 --repeat 3 --metric absent -- srun -n2 true"
    contains "$output" 'has printed no number' 'no run has given a result'
}

# score_of PATTERN TEXT
score_of() {
    user_script "$JOB lama explore --tries 1 --repeat 1 --metric '$1' -- srun -n1 echo '$2'" 2>&1 | awk '/the default/ { print $1 } /has printed/'
}

@test "explore reads numbers as programs print them, and refuses one that is not clear" {
    for case in '1,234.5 MB/s=1234' '-1,234,567=-1234567' '0.1234D+03=123.4' '....12.5=12.5' '---7=7' '-.5, and=-0.5' \
        '1:01:02.5=3662' '1m2.5s=62.5' '1000010=1000010'; do
        equal "$(score_of time "time ${case%=*}")" "${case#*=}"
    done
    equal "$(score_of 'time ([0-9]+)' 'time 12,5')" 12
    contains "$(score_of time 'time 1,234')" "has printed '1,234', which is not clearly one number"
}

@test "explore gives each run the whole of a file as input, and says that a pipe is none" {
    run -0 user_script "echo score 42 >input; $JOB lama explore --tries 1 --repeat 2 --metric score -- srun -n1 cat <input"
    equal "$(count_lines "$output" ' 42 *42 *42 *2 ')" 2
    run -1 user_script "echo score 42 | $JOB lama explore --tries 1 --repeat 1 --metric score -- srun -n1 cat"
    contains "$output" 'the runs get no input from a pipe'
}

@test "explore names Slurm's cause of a failure, and does not advise a layout that mostly fails" {
    run -1 user_script "$JOB lama explore --tries 1 --repeat 1 -- srun -n2 ./absent"
    contains "$output" 'absent: No such file'
    run -1 user_script "$JOB lama explore --tries 1 --repeat 1 -- srun -n1 sh -c 'echo done; kill -SEGV \$\$'"
    contains "$output" 'status 139: done (' 'Segmentation fault'
    local program="sh -c 'test -z \"\$LAMA_CPUS\" && echo score 9 || { mkdir once && echo score 1; }'"
    run -0 --separate-stderr user_script "$JOB lama explore --tries 1 --repeat 3 --metric score -- srun -n1 $program"
    contains "$output" '(2 failed)'
    equal "${lines[-1]}" --lama=off
}

# bats test_tags=slow
@test "explore ends a run that hangs, and goes on with the others, under nohup after a hang-up too" {
    local program="sh -c 'test \$SLURM_PROCID = 0 && test -n \"\$LAMA_CPUS\" && mkdir hung && exec sleep 600; true'"
    printf '%s\n' "nohup lama explore --tries 2 --repeat 1 -- srun -n16 $program &" 'until [ -e hung ]; do sleep 0.1; done' \
        'kill -HUP $!; wait $!' >"$FILES/home/hang"
    run -0 user_script "$JOB sh hang"
    contains "$output" 'the run with --lama-map=core has been ended after' '--lama-map=core  (1 failed)' '% noise   --lama-map=socket'
}

@test "Ctrl-C and the budget each end the present run, and keep the results so far" {
    local program="sh -c 'test -z \"\$LAMA_CPUS\" || { touch stuck; exec sleep 600; }'"
    run -0 user_script "$JOB lama explore --budget 5 -- srun -n1 $program"
    contains "$output" 'the time of --budget is up after 1 of' 'the default'
    rm "$FILES/home/stuck"
    printf '%s\n' "env --default-signal lama explore -- srun -n1 $program &" 'until [ -e stuck ]; do sleep 0.1; done' \
        'kill -INT $!; wait $!; echo "status $?"' 'until [ -z "$(squeue -hs)" ]; do sleep 0.1; done' >"$FILES/home/interrupt"
    run -0 user_script "$JOB sh interrupt"
    contains "$output" 'interrupted after 1 of' 'the default' 'status 130'
}

@test "explore refuses what it cannot explore" {
    run -1 as_user lama explore -- srun true
    contains "$output" 'needs an allocation'
    run -2 as_user lama explore -- ./app
    contains "$output" 'has no srun'
    run -2 as_user lama explore -- srun --lama-map=core true
    contains "$output" 'Give the request to lama explore'
    run -1 user_script "$JOB lama explore --mppr 1:n -- srun -n16 true"
    contains "$output" '16 ranks do not fit'
}
