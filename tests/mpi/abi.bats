# libmpi_abi.so.1 and its header. Where MPICH 5 is the reference, it comes from conda-forge.
load mpi
load ../conda

PROGRAMS=(standard_abi conversions messages types errors collectives reductions communicators windows tools)
OURS=(-I"$BATS_FILE_TMPDIR/include")

# build_for_abi NAME OUTPUT FLAG...: with a search path that the library beside it ends.
build_for_abi() {
    local sources=$BATS_TEST_DIRNAME/programs
    # shellcheck disable=SC2016 # for the dynamic linker
    cc -D_GNU_SOURCE -I"$ROOT" "$sources"/{"$1",harness}.c -o "$FILES/bin/$2" "${@:3}" -L"$BUILD/.libs" -lmpi_abi -Wl,-rpath,'$ORIGIN'
}

setup_file() {
    cluster_start --node 'pack:1 core:4 pu:1' --nodes 2
    make --silent -C "$BUILD" install-{,nodist_}abiincludeHEADERS abiincludedir="$BATS_FILE_TMPDIR/include"
    cp -P "$BUILD"/.libs/libmpi*.so* "$FILES/bin"
    for program in "${PROGRAMS[@]}"; do build_for_abi "$program" "$program" "${OURS[@]}"; done
}

exports() {
    nm --dynamic --defined-only --format=just-symbols "$1" | sort
}

@test "the library's test programs pass through the standard ABI" {
    for program in "${PROGRAMS[@]}"; do passes "$program" -N2 -n3; done
}

@test "they pass as virtual ranks, wherever the program would find a libmpi_abi" {
    passes standard_abi -N2 -n2 lama-vrun --ranks 4
    mkdir "$FILES/other"
    cc -shared -x c /dev/null -o "$FILES/other/libmpi_abi.so.1"
    passes reductions -n1 env LD_LIBRARY_PATH=/run/sandbox/other lama-vrun --ranks 3
}

@test "such ranks move, with their objects and callbacks" {
    build_for_abi moved_objects moved_objects "${OURS[@]}"
    passes moved_objects -N2 -n2 lama-vrun --ranks 4 --balancer rotate
}

@test "a program that was built with MPICH 5's header runs" {
    conda_environment mpich=5
    build_for_abi standard_abi standard_abi -DMPI_ABI -I"$CONDA/include"
    passes standard_abi -N2 -n3
}

@test "every constant, type and prototype is as in MPICH 5's header" {
    conda_environment mpich=5
    local theirs=$CONDA/include/mpi_abi.h
    cd "$BATS_TEST_TMPDIR"
    {
        printf '#include <mpi.h>\n#include <stddef.h>\n#include <stdio.h>\nint main(void) {\n'
        {
            grep -oP '^(#define| +) *\KMPI_[A-Z0-9_]+(?= +[^ ])' "$theirs" | sed 'p; s/.*/sizeof(&)/'
            printf 'offsetof(MPI_Status, MPI_%s)\n' SOURCE TAG ERROR
            printf 'sizeof(MPI_%s)\n' Status Aint Count Offset
        } | sed 's/.*/printf("& %ld\\n", (long)(&));/'
        echo '}'
    } >values.c
    cc "${OURS[@]}" values.c -o ours
    cc -DMPI_ABI -I"$CONDA/include" values.c -o theirs
    diff <(./ours) <(./theirs)
    (($(./ours | wc -l) > 700))

    # C allows a second declaration only with the same type.
    grep -P '^(typedef [^{]*|\w+ +P?MPI_\w+\(.*);' "$theirs" | grep -v 'MPIX_\|MPI_ABI_\(Aint\|Count\|Offset\)' >declarations.h
    (($(wc -l <declarations.h) > 1300))
    cc -fsyntax-only -std=c11 "${OURS[@]}" -include mpi.h declarations.h
    declared() { grep -oP '^\w+ +\KP?MPI_\w+(?=\()' "$1" | sort; }
    diff <(declared "$BUILD/mpi_abi_functions.h") <(declared declarations.h)
}

@test "it exports every function of MPI's that MPICH 5's libmpi_abi does" {
    conda_environment mpich=5
    # A few lack their profiling name there, and only some of its builds have the two for files.
    diff <(exports "$BUILD/.libs/libmpi_abi.so.1" | grep -v ^AMPI_) \
        <({ exports "$CONDA/lib/libmpi_abi.so.1" && printf 'MPI_File_%s\n' c2f f2c; } | sed -n 's/^P\?\(MPI_.*\)/\1\nP\1/p' | sort -u)
    contains "$(readelf --dynamic "$BUILD/.libs/libmpi_abi.so.1")" 'soname: [libmpi_abi.so.1]'
}

@test "every parameter has its translation, and every rule its parameter" {
    cd "$ROOT/comm"
    run -0 sh -c '"$@" >/dev/null' - "$BUILD/mpi-generator" abi-entry-points {table,abi}/*.table
    equal "$output" ''
    run -0 sh -c '"$@" >/dev/null' - "$BUILD/mpi-generator" recorder {table,record}/*.table
    equal "$output" ''

    cd "$BATS_TEST_TMPDIR"
    printf '%s\n' 'kind list MPI_Comm $[]' 'function MPI_New list comms' '    does f()' \
        'translation old' '    for MPI_Old.comm' >new.table
    run -0 "$BUILD/mpi-generator" abi-entry-points new.table "$ROOT/comm/abi/constants.table"
    contains "$output" 'new.table:2: libmpi_abi will lack MPI_New' "new.table:4: 'MPI_Old.comm' names nothing"
    lacks "$output" PMPI_New
}

@test "a tool sees each of the program's calls once, and none of the library's own" {
    cat >"$BATS_TEST_TMPDIR/tool.c" <<'C'
#include <mpi.h>
#include <stdio.h>
int MPI_Barrier(MPI_Comm comm) { puts("barrier"); return PMPI_Barrier(comm); }
int MPI_Comm_test_inter(MPI_Comm comm, int *flag) { puts("inter"); return PMPI_Comm_test_inter(comm, flag); }
C
    build_for_abi standard_abi watched "${OURS[@]}" "$BATS_TEST_TMPDIR/tool.c" -rdynamic
    # The library writes a recording with MPI's functions. The harness ends a case with a barrier.
    run -0 as_user LAMA_RECORD=traffic srun --mpi=pmi2 -n2 watched long_arrays arrays_whose_length_the_communicator_gives
    equal "$(grep -v ^passed <<<"$output" | xargs)" 'barrier barrier barrier barrier'
    contains "$(cat "$FILES/home/traffic")" 0,1,0,1000 1,0,0,1000
}

@test "too many different callbacks, and a folder without the library, get a message" {
    cd "$BATS_TEST_TMPDIR"
    cat >many.c <<'C'
#include <mpi.h>
#include <stdlib.h>
int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 0; i < atoi(argv[1]); i++)
        MPI_Op_create((MPI_User_function *)((char *)main + i), 1, &(MPI_Op){0});
    return MPI_Finalize();
}
C
    cc "${OURS[@]}" many.c -L"$BUILD/.libs" -lmpi_abi -o many
    LD_LIBRARY_PATH=$BUILD/.libs ./many 1024
    LD_LIBRARY_PATH=$BUILD/.libs run -1 ./many 1025
    contains "$output" 'over 1,024 different functions'
    cp "$BUILD/.libs/libmpi_abi.so.1" .
    LD_LIBRARY_PATH=$PWD:$BUILD/.libs run -1 ./many 1
    contains "$output" 'needs the libmpi.so.12 of the same installation in its own folder'
}
