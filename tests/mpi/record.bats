# --lama-record, LAMA_RECORD in our library, and the recorders for Open MPI and MPICH.
# shellcheck disable=SC2016 # variables in single quotes are for the job's shell
load mpi

setup_file() {
    need mpicc.openmpi mpicc.mpich mpif90.openmpi mpif90.mpich
    cluster_start --node real --nodes 2
    build_programs "$FILES/bin" recorded
    cp "$BUILD"/.libs/liblama-record-*.so "$FILES/lib/"
    for library in openmpi mpich; do
        mpicc.$library -D_GNU_SOURCE -I"$ROOT" "$BATS_TEST_DIRNAME"/programs/{recorded,harness}.c -o "$FILES/bin/recorded-$library"
    done
}

CASES=(with_persistent_requests in_every_mode with_types_and_in_pairs in_other_communicators in_collectives)

# record LIBRARY [VARIABLE=VALUE]... PROGRAM [ARGUMENT]...: four ranks, into the file `traffic`.
record() {
    local launcher=pmi2 preload=/run/sandbox/lib/liblama-record-$1.so nodes=1
    [[ $1 != openmpi ]] || launcher=pmix
    [[ $1 != lama ]] || preload='' nodes=2
    as_user srun --mpi=$launcher --overcommit -N$nodes -n4 env ANY_MPI=1 OMPI_MCA_mpi_yield_when_idle=1 LAMA_RECORD=traffic \
        LD_PRELOAD="$preload" "${@:2}"
}

rows() {
    grep '^[0-9]' "$FILES/home/traffic" | sort
}

# What the program's comments add up to.
expected_rows() {
    for rank in 0 1 2 3; do
        printf "$rank,%s\n" $(((rank + 1) % 4)),7935,16 $(((rank + 3) % 4)),4168,4 $((rank ^ 2)),30000,2 $rank,7,1
    done | sort
}

@test "all three record every send in world ranks, with the run time, and collectives apart" {
    for library in lama openmpi mpich; do
        program=recorded-$library
        record $library "${program%-lama}" "${CASES[@]}"
        equal "$(rows)" "$(expected_rows)"
        [[ $(head -n 2 "$FILES/home/traffic") =~ ^'# lama-traffic version=2 ranks=4 seconds='[0-9]+\.[0-9]{6}$'\nsrc,dst,bytes,messages'$ ]]
        equal "$(tail -n 1 "$FILES/home/traffic")" '# lama-traffic end'
        equal "$(grep -c '^#collective,[0-3],[0-3],5[0-9][0-9][0-9],' "$FILES/home/traffic")" 12
        equal "$(lama traffic "$FILES/home/traffic" --format json | jq -c '[.ranks, .bytes, .seconds > 0]')" '[4,168412,true]'
    done
}

collective_rows() {
    sed -n "s/^#collective,$1,//p" "$FILES/home/traffic" | sort | paste -sd ' '
}

@test "the calls of MPI 4 are recorded where the other MPI has them" {
    record mpich recorded-mpich with_large_counts_and_in_pairs in_partitions
    equal "$(rows | paste -sd ' ')" '0,1,247,8 1,2,247,8 2,3,247,8 3,0,247,8'
    record mpich recorded-mpich in_a_large_collective
    # The harness ends each case with a barrier.
    equal "$(collective_rows 1)" '*,0,1 0,100,1 2,300,1 3,400,1'
    for library in openmpi mpich; do
        record $library recorded-$library in_persistent_collectives
        equal "$(collective_rows 0)" '*,24,4 1,150,3 2,150,3 3,150,3'
    done
}

# The monitoring does not see MPI_Start.
@test "the bytes and messages are the E rows of Open MPI's own monitoring" {
    record openmpi OMPI_MCA_pml_monitoring_{enable=2,enable_output=3,filename=monitored} recorded-openmpi "${CASES[@]:1}"
    equal "$(rows)" "$(awk -v OFS=, '$1 == "E" { print $2, $3, $4, $6 }' "$FILES"/home/monitored.*.prof | sort)"
    equal "$(rows | wc -l)" 16
}

@test "more rows than rank 0 gathers at once are all written, in order" {
    as_user LAMA_RECORD=traffic srun --mpi=pmi2 --overcommit -N1 -n130 recorded to_everyone
    equal "$(grep '^[0-9]' "$FILES/home/traffic" | md5sum)" \
        "$(printf '%s,1,1\n' {0..129},{0..129} | awk -F, '$1 != $2' | md5sum)"
}

@test "what MPI-IO sends is not the program's traffic" {
    local nothing
    for library in lama openmpi mpich; do
        program=recorded-$library
        record $library "${program%-lama}" to_nobody
        nothing=$(tail -n +2 "$FILES/home/traffic")
        record $library "${program%-lama}" to_a_file
        equal "$(tail -n +2 "$FILES/home/traffic")" "$nothing"
    done
}

@test "an intercommunicator's ranks are those of the other group" {
    for library in lama openmpi mpich; do
        program=recorded-$library
        record $library "${program%-lama}" across_groups
        equal "$(rows | paste -sd ' ')" '0,3,300,1 1,2,300,1 2,1,300,1 3,0,300,1'
    done
}

@test "Fortran programs are recorded, through mpi and through mpi_f08" {
    local source=$BATS_TEST_TMPDIR/ring.f90
    for library in openmpi mpich; do
        for module in mpi mpi_f08; do
            sed "s/use mpi/use $module/" "$BATS_TEST_DIRNAME/programs/ring.f90" >"$source"
            mpif90.$library -std=f2008 -fimplicit-none "$source" -o "$FILES/bin/ring"
            rm -f "$FILES/home/traffic"
            record $library ring
            equal "$(rows | paste -sd ' ')" '0,1,80,1 1,2,80,1 2,3,80,1 3,0,80,1'
        done
    done
}

@test "a file that cannot be written ends the job at its start" {
    for library in lama openmpi mpich; do
        program=recorded-$library
        run ! record $library LAMA_RECORD=/nowhere/traffic "${program%-lama}" "${CASES[@]}"
        contains "$output" 'LAMA_RECORD=/nowhere/traffic: cannot write this file: No such file'
        lacks "$output" passed
    done
}

@test "a full disk is reported, and a job that fails leaves the last recording whole" {
    run -0 record lama LAMA_RECORD=/dev/full recorded in_collectives
    contains "$output" 'LAMA_RECORD=/dev/full: cannot write this file: No space left'
    record lama recorded "${CASES[@]}"
    run ! record lama recorded in_every_mode and_aborts
    equal "$(rows)" "$(expected_rows)"
    run -0 record lama recorded in_every_mode with_a_full_disk
    contains "$output" 'cannot write this file: File too large'
    equal "$(rows)" "$(expected_rows)"
    equal "$(cd "$FILES/home" && echo traffic*)" traffic
}

@test "a link and its file's mode stay, and the job's own output is added to" {
    user_script 'echo old >kept; chmod 640 kept; ln -s kept link; LAMA_RECORD=link recorded in_finalize'
    equal "$(stat -c %a "$FILES/home/kept") $(tail -n +2 "$FILES/home/kept" | xargs)" '640 src,dst,bytes,messages 0,0,777,1 # lama-traffic end'
    run -0 user_script 'echo earlier >log; LAMA_RECORD=/dev/stdout recorded in_finalize >>log; cat log'
    contains "$output" earlier 0,0,777,1
}

@test "what a program sends while MPI_Finalize deletes its attributes is recorded" {
    for library in lama openmpi mpich; do
        program=recorded-$library
        record $library "${program%-lama}" in_finalize
        equal "$(rows | paste -sd ' ')" '0,1,777,1 1,2,777,1 2,3,777,1 3,0,777,1'
    done
}

@test "the wrong recorder says so, and one that is not needed stands aside" {
    run ! record openmpi recorded-mpich
    contains "$output" 'this program needs liblama-record-mpich.so'
    record mpich recorded "${CASES[@]}"
    equal "$(rows)" "$(expected_rows)"
    rm "$FILES/home/traffic"
    record mpich LAMA_RECORD= recorded-mpich in_collectives
    [[ ! -e $FILES/home/traffic ]]
}

# by_option LIBRARY ARGUMENT...: as `record`, with --lama-record and those cases or further options.
by_option() {
    local launcher=pmi2 nodes=1 program=recorded-$1 options=()
    [[ $1 != openmpi ]] || launcher=pmix
    [[ $1 != lama ]] || nodes=2 program=recorded
    while [[ $2 == -* ]]; do options+=("$2") && set -- "$1" "${@:3}"; done
    rm -f "$FILES/home/traffic"
    as_user ANY_MPI=1 OMPI_MCA_mpi_yield_when_idle=1 srun --mpi=$launcher --overcommit -N$nodes -n4 --lama-record=traffic \
        "${options[@]}" "$program" "${@:2}"
}

field() {
    env -C "$FILES/home" lama traffic traffic --format json | jq -rc "$1"
}

@test "--lama-record chooses the recorder, also under a script, in another folder and for --lama-mpi" {
    for library in lama openmpi mpich; do
        run -0 by_option $library --chdir=/ "${CASES[@]}"
        lacks "$output" warning
        equal "$(rows)" "$(expected_rows)"
    done
    by_option mpich --lama-mpi "${CASES[@]}"
    equal "$(rows)" "$(expected_rows)"
    rm "$FILES/home/traffic"
    as_user ANY_MPI=1 mpiexec.mpich -n 4 lama exec --record traffic sh -c 'cd / && recorded-mpich "$@"' sh "${CASES[@]}"
    equal "$(rows)" "$(expected_rows)"
}

@test "under mpiexec in a batch job, each rank's own node is recorded" {
    batch 'mpiexec.mpich -ppn 2 lama exec --mpi --record traffic recorded-mpich in_collectives' -N2 -n4
    equal "$(grep '^#node' "$FILES/home/traffic" | cut -d, -f3 | xargs)" 'n1 n1 n2 n2'
}

@test "--lama-record finds an MPI that a program opens later, and leaves a serial build's stubs alone" {
    local folder=$BATS_TEST_TMPDIR
    printf '#include <dlfcn.h>\nint main(int c, char **v) { return ((int (*)(int, char **))dlsym(dlopen(v[1], RTLD_NOW), "main"))(c - 1, v + 1); }' |
        cc -x c - -o "$FILES/bin/opener"
    for library in openmpi mpich; do
        mpicc.$library -shared -fPIC -D_GNU_SOURCE -I"$ROOT" "$BATS_TEST_DIRNAME"/programs/{recorded,harness}.c -o "$FILES/lib/module.so"
        rm -f "$FILES/home/traffic"
        as_user ANY_MPI=1 OMPI_MCA_mpi_yield_when_idle=1 srun --mpi="$([[ $library == mpich ]] && echo pmi2 || echo pmix)" -O -N1 -n4 \
            --lama-record=traffic opener /run/sandbox/lib/module.so "${CASES[@]}"
        equal "$(rows)" "$(expected_rows)"
    done
    echo 'int MPI_Init(void) { return 42; }' | cc -shared -fPIC -x c - -o "$FILES/lib/libstubs.so"
    echo 'int MPI_Init(void); int main(void) { return MPI_Init(); }' >"$folder/serial.c"
    cc "$folder/serial.c" -L"$FILES/lib" -lstubs -Wl,-rpath,/run/sandbox/lib -o "$FILES/bin/serial"
    run -42 as_user srun -n1 --lama-record=traffic serial
}

@test "a step that has recorded nothing says why" {
    rm -f "$FILES/home/traffic"
    run -0 as_user srun -N2 --lama-record=traffic true
    equal "$(count_lines "$output" 'nothing was recorded in /run/sandbox/home/traffic. No program came through MPI_Init')" 1
    run -0 as_user LAMA_RECORD=traffic ANY_MPI=1 srun --mpi=pmi2 -N1 -n2 recorded-mpich to_nobody
    contains "$output" 'LAMA_RECORD alone records only programs on LAMA' --lama-record=FILE
    run ! by_option mpich and_aborts
    contains "$output" 'has started MPI, and has not come through MPI_Finalize'
    by_option lama to_nobody
    run -3 as_user lama exec --record traffic sh -c 'exit 3'
    contains "$output" 'which still has an earlier recording'
    echo 'int main(void) { return !*(volatile char *)"MPI_Init"; }' | cc -static -x c - -o "$FILES/bin/static"
    run ! as_user srun -n1 --lama-record=traffic static
    contains "$output" 'is statically linked, so no recorder can get under it'
    run ! as_user srun -n1 --lama-timeline true
    contains "$output" 'Add --lama-record=FILE'
    run ! as_user srun -n1 --lama-record=traffic true : -n1 true
    contains "$output" 'to every component'
}

@test "all three record one-sided operations, in the direction of their bytes" {
    for library in lama openmpi mpich; do
        by_option $library through_a_window
        equal "$(rows | paste -sd ' ')" '0,1,23,5 0,3,64,5 1,0,64,5 1,2,23,5 2,1,64,5 2,3,23,5 3,0,23,5 3,2,64,5'
    done
}

exchanges() {
    sed -n "s/^#exchange,$1,//p" "$FILES/home/traffic" | sort | paste -sd ' '
}

@test "all three record the blocks of neighbourhood collectives and of Alltoall, which alone order the ranks" {
    for library in lama openmpi mpich; do
        by_option $library between_neighbours
        equal "$(exchanges 0); $(exchanges 2)" '1,20,1 2,400,1; 0,400,1 1,10,1 3,20,1'
        by_option $library in_persistent_collectives
        equal "$(exchanges 1)" '0,150,3 2,150,3 3,150,3'
    done
    by_option lama in_a_varying_exchange
    equal "$(field '.verdict | [.helps, .nodes, .node_bytes, .ordered_node_bytes]')" '[true,2,4004,8]'
    equal "$(placed "$(field .verdict.command | sed s/PROGRAM/where/)" | grep -o 'n[12]' | paste -sd ' ' | grep -cE '^(n. n.) \1$')" 1
}

@test "all three tell who has waited for whom" {
    for library in lama openmpi mpich; do
        by_option $library --lama-timeline behind_a_late_rank
        equal "$library $(field '[.waiting[].for | with_entries(select(.value > 0.4)) | keys]')" \
            "$library "'[[],["0"],["0"],["collectives"]]'
        equal "$(lama traffic "$FILES/home/traffic" --format trace |
            jq -c '[.traceEvents[] | select(.name == "send" and .args.bytes >= 11 and .ts > 500000) | .args.bytes] | add')" 33
    done
}

@test "a timeline is bounded, keeps its sums, and keeps a long wait in its place" {
    by_option lama --lama-timeline in_many_rounds
    (($(grep -c '^#span,1,' "$FILES/home/traffic") <= 2048))
    equal "$(awk -F, '$1 == "#span" && $2 == 1 { if ($3 != end && end) print "gap"; end = $3 + $4; before += !long * $9
        if ($5 > 2.5e8) long = $6 + 1; bytes += $8 } END { print bytes, long - 1, (before - 10000) ^ 2 < 100 ^ 2 }' "$FILES/home/traffic")" '160000 0 1'
}
