# Saving a job of virtual ranks, and going on with it.
load mpi

setup_file() {
    cluster_start --node 'pack:1 core:4 pu:1' --nodes 2
    build_programs "$FILES/bin" own_state moved_objects moved_windows hosted
}

setup() {
    cd "$FILES/home" || return
    rm -rf saved good
}

# refused MESSAGE [VRUN-ARGUMENT... PROGRAM]
refused() {
    (($# > 1)) || set -- "$1" hosted
    run -1 vrun -n2 lama-vrun --restart saved "${@:2}"
    contains "$output" 'cannot restart from saved: ' "$1"
    lacks "$output" passed
}

# spoil FILE OFFSET: changes one bit.
spoil() {
    printf '%b' "\\x$(printf %x $(($(od -An -tu1 -j "$2" -N1 "$1") ^ 1)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "from each case's checkpoint, another number of processes passes the rest" {
    local all count places=('-N1 -n1' '-N2 -n2' '-N1 -n4' '-N2 -n7')
    for program in own_state moved_objects moved_windows; do
        all=$(as_user SAVE=yes srun --mpi=pmi2 -N2 -n3 lama-vrun --ranks 5 $program)
        count=$(grep -o 'CASE(' "$BATS_TEST_DIRNAME/programs/$program.c" | wc -l)
        equal "$(count_lines "$all" passed)" "$count"
        for ((number = 1; number <= count; number++)); do
            # shellcheck disable=SC2086 # two options
            equal "$(vrun ${places[number % 4]} lama-vrun --restart "saved/$number" $program)" "$(tail -n "+$number" <<<"$all")"
        done
    done
}

@test "Fortran and C++ programs move and restart" {
    need gfortran mpif90.mpich c++
    mpif90.mpich -fimplicit-none -J "$BATS_TEST_TMPDIR" "$BATS_TEST_DIRNAME/programs/moving.f90" -Wl,--no-as-needed "$FILES/bin/libmpi.so" -o ../bin/fortran
    c++ -I"$ROOT/comm/include" -I"$BUILD" "$BATS_TEST_DIRNAME/programs/moving.cc" "$FILES/bin/libmpi.so" -o ../bin/plus
    for program in fortran plus; do
        equal "$(vrun -N2 -n2 lama-vrun --ranks 5 --balancer rotate $program 2>&1)" 'total 11110'
        equal "$(vrun -n3 lama-vrun --restart saved $program 2>&1)" 'total 11110'
    done
}

@test "a job that is killed in a checkpoint goes on from the last, with its input and its log" {
    need strace
    local expected='0:a 1:b 2:c 3:d 4:e 5:f 6:g 7:h 8:i 9:j 10:k 11:l '
    # In the ranks' file, before its sync, and at the catalogue's renaming.
    for moment in write:when=60 fsync:when=13 renameat:when=5; do
        rm -rf saved
        run -137 as_user strace -o /dev/null -e "inject=${moment/:/:signal=KILL:}" lama-vrun --ranks 3 hosted rounds < <(printf '%s\n' {a..l})
        (($(count_lines "$output" '^saved') > 0 && $(find saved -name 'lama-ranks.*' | wc -l) == 2))
        run -0 mpi -n2 lama-vrun --restart saved hosted < <(printf '%s\n' {a..l})
        contains "$output" 'passed rounds'
        equal "$(<rounds.log)" "$expected"
        equal "$(find saved -type f -perm 600 | wc -l) of $(find saved -type f | wc -l)" '3 of 3'
    done
}

@test "a full disk, or one that is not shared, fails the checkpoint, and leaves the last one whole" {
    local on_node=(as_root nsenter --target "$(slurmd_of n1)" --mount) small=/run/sandbox/home/small
    mkdir -m 777 small
    "${on_node[@]}" mount -t tmpfs -o size=30m,mode=777 none $small
    run -0 as_user TO=to_file=small srun --mpi=pmi2 -w n1 -N1 -n2 lama-vrun --ranks 3 hosted rounds </dev/null
    contains "$output" $'saved\nsaved' 'not saved' 'no checkpoint: ' 'No space left on device' 'passed rounds'
    equal "$("${on_node[@]}" find $small -type f | wc -l)" 3
    run -0 as_user TO=to_file=small srun --mpi=pmi2 -N2 -n2 lama-vrun hosted save </dev/null
    contains "$output" 'All nodes must share it' 'not saved'
    "${on_node[@]}" mount -o remount,size=100m $small
    run -0 vrun -w n1 -N1 -n3 lama-vrun --restart small hosted
    contains "$output" 'passed rounds'
    lacks "$output" 'not saved'
}

@test "a rank that cannot be saved, or a folder that cannot be written, fails the checkpoint only" {
    run -0 vrun -n2 lama-vrun --ranks 4 hosted save_with_a_pipe
    contains "$output" 'rank 1 cannot be saved while it has a pipe or a socket open' 'not saved'
    run -0 as_user TO=to_file=/etc/saved lama-vrun --ranks 4 hosted save
    contains "$output" 'cannot write to /etc/saved: Permission denied' 'not saved'
    as_user mkdir saved
    run -0 as_user flock saved lama-vrun hosted save
    contains "$output" 'another job is using' 'not saved'
}

@test "a damaged checkpoint is refused with the reason" {
    local ranks
    refused 'No such file or directory'
    vrun -n2 lama-vrun --ranks 4 hosted save
    ranks=$(echo saved/lama-ranks.*.1)
    cp -a saved good
    spoil "$ranks" $(($(stat -c %s "$ranks") - 1))
    refused 'is damaged, in the record of rank 3'
    truncate -s 1000 "$ranks"
    refused 'is damaged, in the record of rank 2'
    rm "$ranks"
    refused "cannot read its file ${ranks#*/}: No such file"
    for offset in 3 30 100 $(($(stat -c %s good/lama-checkpoint) - 1)); do
        cp -a good/. saved
        spoil saved/lama-checkpoint "$offset"
        refused 'its file lama-checkpoint is damaged'
    done
    sed '1s/version=3/version=4/' good/lama-checkpoint >saved/lama-checkpoint
    refused 'its format has version 4, and this release knows 3'
    rm saved/lama-checkpoint
    refused 'it holds no checkpoint'
}

@test "another binary, library, CPU or number of ranks is refused, and a copy of the binary is not" {
    mkdir -p libraries
    cp "$(cc -print-file-name=libc.so.6)" libraries/
    as_user LD_LIBRARY_PATH=libraries lama-vrun --ranks 4 hosted save
    cp ../bin/hosted copy
    equal "$(vrun -n2 lama-vrun --restart saved --ranks 4 ./copy)" $'saved\npassed save'
    echo >>copy
    refused 'it is from another binary than /run/sandbox/home/copy' ./copy
    refused 'it has 4 ranks, and that cannot change' --ranks 5 hosted
    refused 'Leave out --stack-size' --stack-size 77M hosted
    run -1 as_user GLIBC_TUNABLES=glibc.cpu.hwcaps=-SSE4_2 lama-vrun --restart saved hosted
    contains "$output" 'rank 0: it started on a CPU with SSE4_2, and this one lacks it'
    spoil libraries/libc.so.6 1000000
    refused 'libraries/libc.so.6 is not the same file as when it was loaded'
}

@test "a file that has lost what a rank wrote is refused, and no other file is cut back" {
    as_user SAVE=yes lama-vrun --ranks 3 own_state open_files
    : >data.2
    run -1 as_user lama-vrun --restart saved/1 own_state
    contains "$output" 'rank 2: it has /run/sandbox/home/data.2 open: the file is shorter than it was'
    equal "$(<log.0)" 'before after'
}

@test "another file with a saved file's name is refused before any is cut, and a copy of the file is not" {
    local name
    as_user lama-vrun hosted save_with_files
    mkdir -p good && cp -a log status late good/
    seq 5 100 >other
    for fault in 'log cp other log' 'log install -m 666 other log' 'status install -m 666 other status' 'late install -m 666 other late'; do
        name=${fault%% *}
        ${fault#* }
        run -1 as_user lama-vrun --restart saved hosted
        contains "$output" "it was writing /run/sandbox/home/$name, and another file has that name now"
        cmp other "$name"
        rm "$name"
        for file in log status late; do [[ $file == "$name" ]] || cmp $file good/$file; done
        rm -f log status late
        as_user lama-vrun hosted save_with_files
    done
    printf '%9000s\n' 'another run' 'with the same banner' | tee other >report
    run -1 as_user lama-vrun --restart saved hosted
    contains "$output" 'it was writing /run/sandbox/home/report, and another file has that name now'
    cmp other report
    rm late
    as_user lama-vrun hosted save_with_files
    cp -a --remove-destination good/log log
    run -0 as_user lama-vrun --restart saved hosted
    equal "$(cat log status late | xargs)" 'before after 2 late'
}

@test "a signal that ends a job in a checkpoint does not end the next" {
    run -129 as_user lama-vrun --ranks 2 hosted save_under_a_signal
    contains "$output" 'rank 0: Hangup'
    equal "$(as_user lama-vrun --restart saved hosted)" $'saved\npassed save_under_a_signal'
}

@test "a file that was only read may grow, and input that was read may be rewound or left behind" {
    echo steps=1 | as_user tee parameters
    as_user lama-vrun --ranks 2 hosted save_with_input <parameters
    echo more >>parameters
    run -0 as_user lama-vrun --restart saved hosted <parameters
    equal "$(<parameters)" $'steps=1\nmore'
    mpi -n2 lama-vrun --balancer rotate hosted read_save_and_move <parameters
    run -0 mpi -n2 lama-vrun --restart saved --balancer rotate hosted <parameters
    contains "$output" passed
}
