# libmpicxx, beneath programs that were built with MPICH's C++ classes.
load mpi
load ../conda

setup_file() {
    need mpicxx.mpich
    THEIRS=$(pkg-config --variable=libdir mpich)/libmpichcxx.so.12
    export THEIRS
    cluster_start
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# Each of a library's tables of virtual methods, as "TABLE OFFSET FUNCTION" a line.
tables() {
    awk -v OFMT=%.0f 'NR == FNR { if ($5 ~ /^_Z/) at[$1] = $5; next }
        { for (i = 0; i < $4; i += 8) print $1, i, at[sprintf("%016x", $3 + i)] }' \
        <(readelf --relocs --wide "$1") <(nm --dynamic --portability --radix=d --defined-only "$1" | grep '^_ZTVN3MPI' | sort)
}

# What a program may import, with the sizes of the data.
names() {
    nm --dynamic --portability --defined-only "$1" | awk '/^_Z/ && $2 != "W" { print $1, ($2 == "T" ? "" : $4) }' | sort
}

runs_on_ours() {
    equal "$(as_user srun --mpi=pmi2 --lama-mpi -N2 -n2 "$1" | paste -sd,)" \
        "received 1121,tag 7,packed 8,unpacked 1020,small 6,large 42,neighbour 1,copied from a grid 1,deleted 8,deleted 6,$(
        )copied by NULL_COPY_FN 0,generalized 3,handled 62,handled 42,caught 6,caught 45,on LAMA"
}

@test "the names, the sizes and the tables of virtual methods are those of Debian's library" {
    equal "$(comm -23 <(names "$THEIRS") <(names "$BUILD/.libs/libmpichcxx.so.12"))" ''
    diff <(tables "$THEIRS") <(tables "$BUILD/.libs/libmpichcxx.so.12")
    (($(tables "$THEIRS" | grep -c ' _ZNK\?3MPI') > 500))
}

# That one lacks INTEGER16, which MPICH 5 has.
@test "each constant has the value that it has in Debian's library" {
    {
        printf '#include <mpi.h>\nint main() {\n'
        nm --dynamic --demangle --defined-only "$THEIRS" | awk '$2 ~ /[BDR]/ && !/INTEGER16/ { print $3 }' |
            sed -E 's/.*/printf("& %ld\\n", (long)(&));/; s/\(MPI::FILE_NULL/(MPI_File)&/'
        echo '}'
    } >values.cc
    mpicxx.mpich values.cc -o values
    contains "$(LD_LIBRARY_PATH=$BUILD/.libs ldd values)" "$BUILD/.libs/libmpichcxx.so.12"
    diff <(./values) <(LD_LIBRARY_PATH=$BUILD/.libs ./values)
    (($(./values | wc -l) > 200))
}

# With hidden copies of the methods, the program cannot put those in the place of ours.
@test "a program for Debian's MPICH has its methods, callbacks and exceptions" {
    mpicxx.mpich -O0 -fvisibility-inlines-hidden "$BATS_TEST_DIRNAME/programs/classes.cc" -o "$FILES/bin/for-debian"
    runs_on_ours for-debian
}

# bats test_tags=slow
@test "so has an optimised one for conda's MPICH 5" {
    conda_environment mpich=5
    equal "$(comm -23 <(names "$CONDA/lib/libmpicxx.so.12") <(names "$BUILD/.libs/libmpicxx.so.12"))" ''
    c++ -O2 -idirafter "$CONDA/include" "$BATS_TEST_DIRNAME/programs/classes.cc" "$CONDA"/lib/libmpi{cxx,}.so \
        -Wl,-rpath-link,"$CONDA/lib",-z,now -o "$FILES/bin/for-conda"
    runs_on_ours for-conda
}
