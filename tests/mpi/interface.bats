# The header, the exported names, and the ways to build a program.
load ../common
load ../conda

OTHER_EXPORTS=(MPI_{UNWEIGHTED,WEIGHTS_EMPTY} MPI_F{,08}_STATUS{,ES}_IGNORE MPIR_Dup_fn MPII_{Comm,Type,Win}_{get,set}_attr
    MPII_Keyval_set_proxy MPII_Grequest_set_lang_f77
    MPI_T_PVAR_ALL_HANDLES
    AMPI_{Migrate,Load_{start,stop,reset}_measure,Load_set_value,Set_migratable}
    AMPI_{Migrate_to_pe,Yield,Register_{about_to_migrate,just_migrated,pup},Get_pup_data}
    ampi_{migrate_to_pe,yield,register_{about_to_migrate,just_migrated}}_
    ampi_{migrate,load_{start,stop,reset}_measure,load_set_value,set_migratable}_)

setup_file() {
    export PREFIX=$BATS_FILE_TMPDIR/prefix
    make --silent -C "$BUILD" install DESTDIR="$PREFIX" >/dev/null 2>&1
    # As if it had been configured for this prefix.
    sed -i "s|/usr/local|$PREFIX/usr/local|g" "$PREFIX"/usr/local/{bin/lama-mpicc,lib/pkgconfig/lama-mpi.pc}
    PREFIX+=/usr/local
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    SOURCES=("$BATS_TEST_DIRNAME"/programs/{errors,harness}.c)
}

declared() {
    grep -oP '^\w+ \KMPIX?_\w+(?=\()' "$PREFIX/include/lama/mpi_functions.h" | sort
}

# same_values FEWEST FLAG...: in those constants that the MPICH of these flags has.
same_values() {
    {
        printf '#include <mpi.h>\n#include <stddef.h>\n#include <stdio.h>\nint main(void) {\n'
        {
            grep -oP '^#define \KMPIX?_\w+' "$ROOT/comm/include/mpi_constants.h" |
                grep -Fxf <(cc -E -dD "${@:2}" - <<<'#include <mpi.h>' | grep -oP '\bMPIX?_\w+') |
                grep -Evx "${EXCEPT-}" | sed 'p; s/.*/sizeof(&)/'
            grep -oP '^typedef \w+ \KMPI_\w+(?=;)' "$ROOT/comm/include/mpi.h" | sed 's/.*/sizeof(&)/'
            printf 'offsetof(MPI_Status, %s)\n' count_lo count_hi_and_cancelled MPI_{SOURCE,TAG,ERROR}
            echo 'sizeof(MPI_Status)'
        } | sed 's/.*/printf("& %ld\\n", (long)(&));/'
        echo '}'
    } >values.c
    cc -I"$ROOT/comm/include" -I"$BUILD" values.c -o ours
    cc "${@:2}" values.c -o theirs
    diff <(./ours) <(./theirs)
    (($(./ours | wc -l) >= $1))
}

@test "the constants, types and structs of Debian's MPICH are the same here" {
    need mpicc.mpich
    # MPICH 5 has changed the type of the first, and supports the others.
    # shellcheck disable=SC2046 # several flags
    EXCEPT='MPI_(DISPLACEMENT_CURRENT|INTEGER16|REAL2|COMPLEX4)' same_values 500 $(pkg-config --cflags mpich)
}

@test "every constant, type and struct is as in MPICH 5" {
    conda_environment mpich=5
    same_values $((2 * $(grep -c '^#define MPI' "$ROOT/comm/include/mpi_constants.h"))) -I"$CONDA/include"
}

@test "every prototype agrees with MPICH 5's" {
    conda_environment mpich=5
    {
        echo '#include <mpi.h>'
        cc -E -P "$PREFIX/include/lama/mpi.h" | tr -d '\n' | tr ';' '\n' | grep -E '^ *(int|double|MPI_Aint) +P?MPIX?_\w+ *\(' | sed 's/$/;/'
    } >both.c
    (($(wc -l <both.c) > 1000))
    cc -fsyntax-only -w -I"$CONDA/include" both.c
}

@test "the library exports what the header declares, under both names, and what Fortran needs" {
    equal "$(nm --dynamic --defined-only --format=just-symbols "$PREFIX/lib/lama/libmpich.so.12" | sort)" \
        "$({ declared | sed 'p; s/^/P/' && printf '%s\n' "${OTHER_EXPORTS[@]}"; } | sort)"
    contains "$(readelf --dynamic "$PREFIX/lib/lama/libmpi.so.12")" 'soname: [libmpi.so.12]'
}

@test "the process is the library's only writable global, but for the pointers that the Fortran binding sets" {
    equal "$(objdump --syms "$BUILD"/comm/*/.libs/libmpi_la-*.o | awk '$3 == "O" && $4 ~ /^\.(bss|data)/ && $4 !~ /rel\.ro/ { print $NF }' | sort -u)" \
        "$(printf '%s\n' MPI_F{,08}_STATUS{,ES}_IGNORE this_process | sort)"
}

@test "a tool can replace a function, and reach ours by its P name" {
    cat >tool.c <<'EOF'
#include <mpi.h>
#include <stdio.h>
int MPI_Barrier(MPI_Comm comm) { puts("barrier"); return PMPI_Barrier(comm); }
EOF
    "$PREFIX/bin/lama-mpicc" -c tool.c
    "$PREFIX/bin/lama-mpicc" "${SOURCES[@]}" tool.o -o program
    # The harness ends each case with one.
    equal "$(./program | grep -c '^barrier')" "$(grep -c 'CASE(' "${SOURCES[0]}")"
}

@test "pkg-config gives the flags" {
    # shellcheck disable=SC2046 # several flags
    cc "${SOURCES[@]}" $(PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig pkg-config --cflags --libs lama-mpi) -o program
    contains "$(./program)" passed
}

@test "CMake's FindMPI accepts lama-mpicc" {
    need cmake
    cat >CMakeLists.txt <<EOF
cmake_minimum_required(VERSION 3.10)
project(trial C)
find_package(MPI 3.1 REQUIRED COMPONENTS C)
add_executable(program ${SOURCES[*]})
target_link_libraries(program MPI::MPI_C)
EOF
    cmake -S . -B build -DMPI_C_COMPILER="$PREFIX/bin/lama-mpicc"
    cmake --build build
    contains "$(build/program)" passed
}
