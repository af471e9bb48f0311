# The compiler wrappers, the module file, and the build systems that look for an MPI. Open MPI and
# MPICH are installed too, and must not be found.
# shellcheck disable=SC2016 # variables in single quotes are for other programs
load ../common
load ../conda

setup_file() {
    need mpicc.openmpi mpicc.mpich gfortran
    local root=$BATS_FILE_TMPDIR/root
    make --silent -C "$BUILD" install DESTDIR="$root" >/dev/null 2>&1
    export PREFIX=$root/usr/local LAMA_HOME=$root/usr/local/lib/lama
    # As if it had been configured for this prefix.
    sed -i "s|/usr/local|$PREFIX|g" "$PREFIX"/{bin/lama-mpi{cc,cxx,fort},lib/pkgconfig/*,share/modulefiles/*/*}
}

setup() {
    PATH=$PREFIX/bin:$PATH
    cd "$BATS_TEST_TMPDIR" || return
    tee c.c >cxx.cc <<'EOF'
#include <mpi.h>
#include <stdio.h>
int main(void) {
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(text, &length);
    printf("%.4s %d\n", text, MPI_VERSION);
}
EOF
    cat >fortran.f90 <<'EOF'
use mpi_f08
character(MPI_MAX_LIBRARY_VERSION_STRING) :: text
call MPI_Get_library_version(text, length)
print '(a4, i2)', text, MPI_VERSION
end
EOF
}

# all_are_ours FOLDER: the three programs have our library, and our header's version.
all_are_ours() {
    equal "$("$1/c"), $("$1/cxx"), $("$1/fortran")" 'LAMA 5, LAMA 5, LAMA 5'
}

# by_cmake [VARIABLE=VALUE]... cmake [OPTION]...
by_cmake() {
    need cmake
    cat >CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.10)
project(trial C CXX Fortran)
find_package(MPI 5.0 REQUIRED)
add_executable(c c.c)
add_executable(cxx cxx.cc)
add_executable(fortran fortran.f90)
target_link_libraries(c MPI::MPI_C)
target_link_libraries(cxx MPI::MPI_CXX)
target_link_libraries(fortran MPI::MPI_Fortran)
EOF
    rm -rf build
    env "$@" -S . -B build
    cmake --build build
    all_are_ours build
    grep -Fx "MPIEXEC_EXECUTABLE:FILEPATH=$LAMA_HOME/bin/mpiexec" build/CMakeCache.txt
}

# by_meson METHOD [VARIABLE=VALUE]...
by_meson() {
    need meson
    cat >meson.build <<EOF
project('trial', 'c', 'cpp', 'fortran')
executable('c', 'c.c', dependencies: dependency('mpi', language: 'c', method: '$1'))
executable('cxx', 'cxx.cc', dependencies: dependency('mpi', language: 'cpp', method: '$1'))
executable('fortran', 'fortran.f90', dependencies: dependency('mpi', language: 'fortran', method: '$1'))
EOF
    rm -rf build
    env "${@:2}" meson setup build
    meson compile -C build
    all_are_ours build
}

# by_autoconf [ARGUMENT]...
by_autoconf() {
    cat >configure.ac <<'EOF'
AC_INIT([trial], [1])
AC_PROG_CC
AC_PROG_CXX
AC_PROG_FC
AX_MPI
AC_LANG([C++])
AX_MPI
AC_LANG([Fortran])
AX_MPI
AC_CONFIG_FILES([compile-all])
AC_OUTPUT
EOF
    echo '@MPICC@ c.c -o c && @MPICXX@ cxx.cc -o cxx && @MPIFC@ fortran.f90 -o fortran' >compile-all.in
    rm -f c cxx fortran
    autoreconf
    ./configure "$@"
    sh compile-all
    all_are_ours .
}

@test "each wrapper builds its language, under each of its names" {
    local name
    lama-mpicc c.c -o c
    lama-mpicxx -c cxx.cc
    lama-mpicxx cxx.o -o cxx
    lama-mpifort fortran.f90 -o fortran
    all_are_ours .
    for name in cc:cc cxx:cxx c++:cxx CC:cxx fort:fort f90:fort f77:fort; do
        equal "$("$LAMA_HOME/bin/mpi${name%:*}" -show)" "$("lama-mpi${name#*:}" -show)"
    done
    for name in mpiexec mpirun; do
        contains "$("$LAMA_HOME/bin/$name" --version)" lama-mpiexec
    done
}

@test "a folder of the user's with another MPI does not win" {
    lama-mpicc -L"$(pkg-config --variable=libdir ompi)" -I"$(pkg-config --variable=includedir ompi)" c.c -o c
    equal "$(./c)" 'LAMA 5'
}

@test "-mpi-abi builds C and C++ for the standard ABI" {
    lama-mpicc -mpi-abi c.c -o c
    lama-mpicxx -mpi-abi cxx.cc -o cxx
    equal "$(./c), $(./cxx)" 'LAMA 5, LAMA 5'
    equal "$(readelf --dynamic c cxx | grep -o 'libmpi[^]]*' | xargs)" 'libmpi_abi.so.1 libmpi_abi.so.1'
}

@test "the queries print the command or its parts" {
    local compile=-I$PREFIX/include/lama link="-L$LAMA_HOME -Wl,-rpath,$LAMA_HOME" query
    for query in -show -showme -link_info; do
        equal "$(lama-mpicc -cc=mine $query a.c '-DA=b $c')" "mine $compile $link a.c -D\"A=b \\\$c\" -lmpi"
    done
    equal "$(lama-mpicc -cc=mine -compile_info)" "mine $compile"
    equal "$(lama-mpicc -cc=mine -show -c a.c)" "mine $compile -c a.c"
    equal "$(lama-mpifort -show-compile-info), $(lama-mpifort -show-link-info)" "$compile, $link -lmpifort -lmpi"
    equal "$(for query in compile link incdirs libdirs libs command; do lama-mpicxx -cxx=mine -showme:$query; done | paste -sd,)" \
        "$compile,$link -lmpi,$PREFIX/include/lama,$LAMA_HOME,mpi,mine"
    contains "$(lama-mpicc -showme:version)" 'LAMA MPI'
    run -0 lama-mpicc -v
    contains "${lines[0]}" 'lama-mpicc for LAMA MPI'
}

@test "an option chooses the compiler before our variable, and that before MPICH's" {
    local wrapper variable option
    while read -r wrapper variable option; do
        equal "$(env "MPICH_$variable=c" "$wrapper" -showme:command)" c
        equal "$(env "MPICH_$variable=c" "LAMA_$variable=b" "$wrapper" -showme:command)" b
        equal "$(env "LAMA_$variable=b" "$wrapper" "$option=a" -showme:command)" a
    done < <(printf '%s\n' 'lama-mpicc CC -cc' 'lama-mpicxx CXX '-{cxx,CC} 'lama-mpifort FC '-{fc,f90,f77})
    LAMA_CC='env clang' lama-mpicc c.c -o c
    contains "$(readelf --string-dump=.comment c)" clang
}

@test "the wrappers refuse what cannot work" {
    run -2 lama-mpicc -static c.c
    contains "$output" 'Leave out -static'
    run -2 lama-mpifort -mpi-abi fortran.f90
    contains "$output" 'only for C and C++'
    run -2 lama-mpicc -cc= c.c
    contains "$output" 'needs a compiler'
    run -2 lama-mpicc -showme:all
    contains "$output" 'takes compile, link'
    LAMA_CC=lama-mpicc run -2 lama-mpicc c.c
    contains "$output" "itself one of LAMA's wrappers"
}

@test "pkg-config has the flags for Fortran and for the standard ABI, and a makefile finds the usual folders" {
    export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig
    # shellcheck disable=SC2046 # several flags
    cc c.c $(pkg-config --cflags --libs lama-mpi-abi) -o c
    contains "$(readelf --dynamic c)" libmpi_abi.so.1
    c++ cxx.cc -I"$LAMA_HOME/include" -L"$LAMA_HOME/lib" -lmpi -Wl,-rpath,"$LAMA_HOME/lib" -o cxx
    # shellcheck disable=SC2046 # likewise
    gfortran fortran.f90 $(pkg-config --cflags --libs lama-mpi-fort) -o fortran
    all_are_ours .
}

@test "CMake finds all three languages through MPI_HOME" {
    by_cmake cmake -DMPI_HOME="$LAMA_HOME"
}

# bats test_tags=slow
@test "CMake finds them through the environment too" {
    by_cmake MPI_HOME="$LAMA_HOME" cmake
    by_cmake PATH="$LAMA_HOME/bin:$PATH" cmake
}

@test "Meson finds all three languages" {
    by_meson auto PATH="$LAMA_HOME/bin:$PATH" PKG_CONFIG_PATH="$LAMA_HOME/lib/pkgconfig"
    by_meson config-tool PATH="$LAMA_HOME/bin:$PATH"
}

@test "autoconf's AX_MPI finds all three languages" {
    (PATH=$LAMA_HOME/bin:$PATH && by_autoconf)
    by_autoconf MPICC=lama-mpicc MPICXX=lama-mpicxx MPIFC=lama-mpifort
}

# bats test_tags=slow
@test "Lmod's module is enough for every build system" {
    conda_environment lmod
    eval "$(MODULEPATH=$PREFIX/share/modulefiles HOME=$PWD "$CONDA/lmod/lmod/libexec/lmod" bash load lama-mpi)"
    equal "$LMOD_FAMILY_MPI $MPI_HOME $(command -v mpiexec)" "lama-mpi $LAMA_HOME $LAMA_HOME/bin/mpiexec"
    by_cmake cmake
    by_meson auto
    by_autoconf
}

# bats test_tags=slow
@test "Environment Modules loads the module, under which a program for MPICH is ours too" {
    conda_environment environment-modules
    mpicc.mpich c.c -o for-mpich
    eval "$(MODULEPATH=$PREFIX/share/modulefiles "$CONDA/bin/modulecmd" bash load lama-mpi)"
    "$MPICC" c.c -o c
    "$MPICXX" cxx.cc -o cxx
    "$MPIFC" fortran.f90 -o fortran
    all_are_ours .
    equal "$MODULES_FAMILY_MPI $(./for-mpich)" 'lama-mpi LAMA 4'
}
