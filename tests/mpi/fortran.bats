# libmpifort, mpif.h and the modules: with programs that are built for them, and for MPICH's.
load mpi
load ../conda

PROGRAMS=$BATS_TEST_DIRNAME/programs

setup_file() {
    need gfortran
    cluster_start --node 'pack:1 core:4 pu:1' --nodes 2
    build_programs "$FILES/bin"
    cd "$BATS_FILE_TMPDIR" || return
    gfortran -c "$PROGRAMS/checking.f90"
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

# ours NAME ARGUMENT...: builds a program with our files.
ours() {
    # shellcheck disable=SC2016 # for the dynamic linker
    gfortran -fimplicit-none -I"$BUILD" "${@:2}" checking.o -L"$BUILD/.libs" -lmpifort -lmpi -Wl,-rpath,'$ORIGIN' -o "$FILES/bin/$1"
}

# on_our_libraries PROGRAM: three ranks on two nodes.
on_our_libraries() {
    local preload=LD_PRELOAD=/run/sandbox/bin/libmpi.so.12:/run/sandbox/bin/libmpifort.so.12
    [[ $(readelf --dynamic "$FILES/bin/$1") == *RPATH* ]] || preload=LD_LIBRARY_PATH=/run/sandbox/bin
    equal "$(as_user "$preload" ldd "/run/sandbox/bin/$1" | grep -oP '/\S*(?=/libmpi\w*\.so)' | sort -u)" /run/sandbox/bin
    equal "$(mpi -N2 -n3 env "$preload" "$1")" 'LAMA passed'
}

exported() {
    nm --dynamic --defined-only --format=just-symbols "$1" | sort
}

# lacking LIBRARY: the names in MPICH's that programs can import, and that ours has not.
lacking() {
    comm -23 <(exported "$1") <(exported "$BUILD/.libs/libmpifort.so") | grep -E '^(p?mpir?_|P?MPI_[A-Z0-9_]+$|MPIR_F08_|mpi(priv|fcmb)|__mpi_)' |
        grep -viE '^MPI_F_(ARGV|ERRCODES)|_MOD_.*(mpix_|stream|_assign_|_(c2f|f2c)$)|^__mpi_c_interface' || true
}

# constants ARGUMENT...: the value of each name on stdin, in the mpif.h that these arguments choose.
constants() {
    { echo "include 'mpif.h'" && sed "s/.*/print *, '&', \&\n&/" && echo end; } >constants.f90
    gfortran "$@" constants.f90 -o constants && ./constants
}

@test "a program passes with each of our three interfaces, optimised" {
    for interface in -DHEADER -DMODULE -DF08; do
        # With mpif.h, gfortran expects a procedure to get the same types each time.
        local flags=()
        [[ $interface != -DHEADER ]] || flags=(-w -fallow-argument-mismatch)
        ours bindings -O2 $interface -DMPI_5 "${flags[@]}" "$PROGRAMS/bindings.F90"
        equal "$(mpi -N2 -n3 bindings)" 'LAMA passed'
    done
    equal "$(vrun -N2 -n2 lama-vrun --ranks 5 bindings)" 'LAMA passed'
}

@test "a program that was built with Debian's MPICH passes with each of the three" {
    need mpif90.mpich
    for interface in -DHEADER -DMODULE -DF08; do
        # Its interfaces let the optimiser assume that MPI forgets a buffer when a call returns.
        mpif90.mpich -O0 -w -fallow-argument-mismatch $interface "$PROGRAMS/bindings.F90" checking.o -o "$FILES/bin/debian"
        on_our_libraries debian
    done
}

# bats test_tags=slow
@test "a program that was built with conda's MPICH 5 passes with each of the three" {
    conda_environment mpich=5 gfortran
    cd "$BATS_TEST_TMPDIR"
    for interface in -DHEADER -DMODULE -DF08; do
        "$CONDA/bin/gfortran" -w -fallow-argument-mismatch $interface -DMPI_5 -I"$CONDA/include" "$PROGRAMS"/{checking.f90,bindings.F90} \
            -L"$CONDA/lib" -lmpifort -lmpi -Wl,--disable-new-dtags,-rpath,"$CONDA/lib" -o "$FILES/bin/conda"
        on_our_libraries conda
    done
}

@test "mpif.h is standard Fortran in fixed form, and the removed functions take INTEGERs" {
    ours removed -std=f95 "$PROGRAMS/removed.f"
    equal "$(mpi -n1 removed 2>&1)" 'T -5 36 -8 4'
}

@test "mpi_f08 takes array sections with gaps, and stops where it cannot" {
    ours sections -O2 "$PROGRAMS/sections.f90"
    equal "$(mpi -N2 -n3 sections 2>&1)" passed
    equal "$(vrun -n2 lama-vrun --ranks 4 sections 2>&1)" passed
    for mistake in 'count:MPI_Send: the count and the datatype reach beyond' 'window:MPI_Win_create: the array section has gaps' \
        'put:MPI_Put: an item of the datatype lies across a gap' 'free:MPI_Request_free: the request still uses a copy'; do
        run -1 mpi -n1 sections "${mistake%%:*}"
        contains "$output" "${mistake#*:}"
    done
}

@test "the modules refuse a wrong argument" {
    printf '%s\n' 'use mpi' 'call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)' end >wrong.f90
    run -1 gfortran -fsyntax-only -I"$BUILD" wrong.f90
    contains "$output" 'Type mismatch'
    printf '%s\n' 'use mpi_f08' 'call MPI_Barrier(MPI_GROUP_EMPTY)' end >wrong.f90
    run -1 gfortran -fsyntax-only -I"$BUILD" wrong.f90
    contains "$output" 'no specific subroutine'
}

@test "a tool can replace a procedure, and C knows Fortran's statuses" {
    ours mixed "$PROGRAMS/mixed.f90" -I"$ROOT/comm/include" -w "$PROGRAMS/mixed.c"
    equal "$(mpi -n1 mixed 2>&1 | xargs)" 'replaced 2 T T T T 7 7 read 3 40 9 extent 49'
}

@test "a program with our mpi_f08 moves and restarts" {
    sed 's/use mpi/use mpi_f08/; s/integer :: error, rank, info,/type(MPI_Info) :: info\n integer :: error, rank,/' "$PROGRAMS/moving.f90" >moving.f90
    ours moving moving.f90
    equal "$(vrun -N2 -n2 lama-vrun --ranks 5 --balancer rotate moving 2>&1)" 'total 11110'
    equal "$(vrun -n3 lama-vrun --restart saved moving 2>&1)" 'total 11110'
}

@test "each function of the standard has its bindings" {
    local functions
    functions=$(grep -oP '^\w+ MPI_\K\w+(?=\()' "$BUILD/mpi_functions.h" | grep -vE '^T_|_(c2f|f2c|c2f08|f082c|toint|fromint)$' | tr '[:upper:]' '[:lower:]' | sort)
    equal "$(exported "$BUILD/.libs/libmpifort.so" | sed -nE 's/^pmpi_(.*)_$/\1/p' | sort | comm -13 - <(grep -v '_c$' <<<"$functions"))" ''
    equal "$(exported "$BUILD/.libs/libmpifort.so" | sed -nE 's/^pmpi_(.*)_f08(ts)?_$/\1/p' | sort | comm -13 - <(echo "$functions") | xargs)" \
        "$(printf '%s\n' address attr_{delete,get,put} errhandler_{create,get,set} keyval_{create,free} type_{extent,hindexed,hvector,lb,struct,ub} | sort | xargs)"
}

@test "mpif.h has MPICH 5's constants" {
    conda_environment mpich=5
    grep -oP 'PARAMETER *\(\KMPI_(?!(SUB)?VERSION)\w+' "$CONDA/include/mpif.h" >names
    (($(wc -l <names) > 250))
    diff <(constants -I"$BUILD" <names) <(mkdir -p theirs && cd theirs && constants -I"$CONDA/include" <../names)
}
