# Programs that others wrote, as Debian built them for MPICH.
load mpi

SCALAPACK=$(echo /usr/lib/*/scalapack/mpich-tests)

setup_file() {
    cluster_start --node 'pack:1 core:4 pu:1' --nodes 2
    build_programs "$FILES/bin"
}

# on_ours NODES COMMAND...
on_ours() {
    reaches_ours "$1" --lama-mpi "${@:2}"
}

# reaches_ours NODES SRUN-ARGUMENT...: four ranks. Only our library prints counters, and on two nodes they name UCX.
reaches_ours() {
    PATIENCE=200 run -0 as_user LAMA_MPI_COUNTERS=yes OPENBLAS_NUM_THREADS=1 srun --mpi=pmi2 "-N$1" -n4 --lama-map=node "${@:2}"
    equal "$(count_lines "$output" ' endpoints=')" 4
    contains "$output" "link=$( (($1 == 1)) && echo shm || echo ucx)"
}

# The same as four virtual ranks in three processes.
on_virtual_ranks() {
    PATIENCE=200 run -0 as_user LAMA_MPI_COUNTERS=yes srun --mpi=pmi2 -N2 -n3 lama-vrun --ranks 4 "$@"
    equal "$(count_lines "$output" ' endpoints=')" 4
    contains "$output" link=self
}

scalapack_passes() {
    need "$SCALAPACK/$1"
    cp -L "$SCALAPACK"/*.dat "$FILES/home"
    # In the estimate of a condition number, the ranks of ScaLAPACK 2.2.1 sometimes take different
    # branches and deadlock, on MPICH too.
    sed -i '/Cond\. Est\./s/^T/F/' "$FILES"/home/{LU,LLT}.dat
    for program; do
        for way in 'on_ours 1' 'on_ours 2' on_virtual_ranks; do
            $way "$SCALAPACK/$program"
            grep -E '[1-9][0-9]* tests completed and passed residual checks' <<<"$output" >>"$BATS_TEST_TMPDIR/$program"
            grep -Eq ' 0 tests completed and failed' <<<"$output"
        done
        equal "$(uniq "$BATS_TEST_TMPDIR/$program" | wc -l)" 1
    done
}

@test "ScaLAPACK's LU test passes" {
    scalapack_passes xdlu
}

# bats test_tags=slow
@test "so do those of its other solvers and reductions" {
    scalapack_passes xsllt xzqr xcinv xdhrd x{d,z}{dblu,dtlu,gblu,pbllt,ptllt,ls,trd,brd,nep}
}

@test "tachyon renders the picture that it renders alone" {
    need tachyon-nox
    cat >"$FILES/home/scene.dat" <<'EOF'
BEGIN_SCENE
RESOLUTION 96 96
CAMERA ZOOM 1 ASPECTRATIO 1 ANTIALIASING 0 RAYDEPTH 4 CENTER 0 0 -4 VIEWDIR 0 0 1 UPDIR 0 1 0 END_CAMERA
LIGHT CENTER 3 3 -4 RAD 0.1 COLOR 1 1 1
SPHERE CENTER 0 0 0 RAD 1 TEXTURE AMBIENT 0.1 DIFFUSE 0.9 SPECULAR 0 OPACITY 1 COLOR 1 0.5 0.2 TEXFUNC 0
END_SCENE
EOF
    as_user tachyon-nox scene.dat -format PPM -o alone.ppm -numthreads 1
    (($(od -An -v -tu1 -w1 "$FILES/home/alone.ppm" | sort -u | wc -l) > 100))
    for nodes in 1 2; do
        on_ours $nodes tachyon-nox scene.dat -format PPM -o "on-$nodes.ppm" -numthreads 1
        cmp "$FILES/home"/{alone,"on-$nodes"}.ppm
    done
}

@test "LD_LIBRARY_PATH is enough for a program without an RPATH, also through Debian's libmpichfort" {
    need gfortran mpif90.mpich
    rm "$FILES"/bin/libmpichfort.so*
    mpif90.mpich -std=f2008 -fimplicit-none "$BATS_TEST_DIRNAME/programs/fortran.f90" -o "$FILES/bin/fortran"
    for folder in lib/lama bin; do
        for nodes in 1 2; do
            reaches_ours $nodes env LD_LIBRARY_PATH=/run/sandbox/$folder fortran
            contains "$output" 'LAMA T 8.0 5000000000'
        done
    done
    on_virtual_ranks fortran
    contains "$output" 'LAMA T 8.0 5000000000'
}
