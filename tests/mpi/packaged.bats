# Programs from conda-forge and Debian, untouched, on their own MPICH and then under --lama-mpi.
load mpi
load ../conda

INPUTS=$BATS_TEST_DIRNAME/applications
OURS=/run/sandbox/lib/lama

setup_file() {
    cluster_start --node 'pack:1 core:4 pu:1' --nodes 2
    cp "$INPUTS"/*.{py,nw} "$FILES/home"
}

numerical_environment() {
    conda_environment python=3.12 mpich=5 mpi4py petsc petsc4py hypre mumps-mpi {fftw,h5py,libpnetcdf}'=*=mpi_mpich*'
}

# conda_program NAME LIBRARY...: with an RPATH, as conda's compilers link.
conda_program() {
    cc -I"$CONDA/include" "$INPUTS/$1.c" -L"$CONDA/lib" "${@:2}" -lmpi -Wl,--disable-new-dtags,-rpath,"$CONDA/lib" -o "$FILES/bin/$1"
}

# job [SRUN-OPTION]... COMMAND...: four ranks on two nodes. The dynamic linker logs what they load.
# Between the sandbox's nodes, conda's MPICH hangs over UCX, and so gets libfabric.
job() {
    rm -f "$FILES"/home/loaded.*
    PATIENCE=200 run -0 --separate-stderr as_user PATH="${CONDA:+$CONDA/bin:}/run/sandbox/bin:${LAMA_SLURM:+$LAMA_SLURM/bin:}/usr/bin" \
        ${CONDA:+MPIR_CVAR_CH4_NETMOD=ofi FI_PROVIDER=tcp} OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
        LD_DEBUG=libs LD_DEBUG_OUTPUT=/run/sandbox/home/loaded LAMA_MPI_COUNTERS=yes \
        srun -N2 -n4 --mpi=pmi2 "$@" </dev/null
}

# loaded PATTERN: the folders of the last job's libraries of such names, each after its count of processes.
loaded() {
    local log
    for log in "$FILES"/home/loaded.*; do
        grep -oP "calling init: \K.*(?=/$1\.so)" "$log" | xargs -r realpath -m | sort -u
    done | sort | uniq -c | xargs
}

# answers_alike PATTERN COMMAND...: the pattern finds the answer in the output, which is left in ANSWER.
# shellcheck disable=SC2154 # run sets stderr
answers_alike() {
    local own=${CONDA:+$CONDA/lib} mpi='libmpi(ch)?(fort|cxx)?'
    own=$(realpath "${own:-$(pkg-config --variable=libdir mpich)}")

    # Debian's MPICH often hangs in MPI_Finalize after a job on two nodes.
    if [[ ${CONDA-} ]]; then job "${@:2}"; else job --nodes=1 "${@:2}"; fi
    equal "$(loaded "$mpi")" "4 $own"
    ANSWER=$(grep -oP "$1" <<<"$output")

    job --lama-mpi "${@:2}"
    equal "$(loaded "$mpi")" "4 $OURS"
    equal "$(count_lines "$stderr" ' endpoints=')" 4
    contains "$stderr" link=ucx
    equal "$(grep -oP "$1" <<<"$output")" "$ANSWER"
}

@test "a solver in Python runs on conda's petsc4py" {
    numerical_environment
    answers_alike 'answer: \K.*' python solver.py
    contains "$ANSWER" "sum $((64 * 65 / 2)).00000, error 0.00000"
}

# writes_for_mpich COUNT COMMAND...: it writes the numbers below the count, and reads them on both libraries.
writes_for_mpich() {
    job --lama-mpi "${@:2}" write
    equal "$(loaded libmpi)" "4 $OURS"
    answers_alike 'answer: \K.*' "${@:2}" read
    equal "$ANSWER" "0 wrong, sum $(($1 * ($1 - 1) / 2))"
}

@test "h5py writes one file from two nodes, and MPICH reads it back" {
    numerical_environment
    writes_for_mpich 120000 python arrays.py
}

@test "so does PnetCDF" {
    numerical_environment
    conda_program pnetcdf -lpnetcdf
    writes_for_mpich 24000 pnetcdf
}

# bats test_tags=slow
@test "PETSc solves with its own multigrid, over neighbourhood collectives" {
    numerical_environment
    answers_alike 'answer: \K.*' python solver.py -ksp_type cg -pc_type gamg -sf_type neighbor
    contains "$ANSWER" "sum $((64 * 65 / 2)).00000, error 0.00000"
}

# bats test_tags=slow
@test "mpi4py passes objects and arrays, through a window and in a thread too" {
    numerical_environment
    answers_alike 'answer: \K.*' python messages.py
    equal "$ANSWER" 'objects 3 0 1 2
halves 2 4 2 4
arrays 999990 999980 999970 999960
window 0 0 0 1111
thread 3 0 1 2'
}

# bats test_tags=slow
@test "MUMPS factorises a distributed matrix" {
    numerical_environment
    conda_program mumps -ldmumps
    answers_alike 'answer: \K.*' mumps
    equal "$ANSWER" "status 0, sum $((200 * 201 / 2)).0000"
    equal "$(loaded libmpifort)" "4 $OURS"
}

# bats test_tags=slow
@test "hypre's BoomerAMG converges" {
    numerical_environment
    conda_program hypre -lHYPRE
    answers_alike 'answer: \K.*' hypre
    contains "$ANSWER" "squares $((40 * 41 * 81 / 6)).00"
}

# bats test_tags=slow
@test "FFTW finds a wave" {
    numerical_environment
    conda_program fftw -lfftw3_mpi -lfftw3 -lm
    answers_alike 'answer: \K.*' fftw
    equal "$ANSWER" "$((62 * 48)).000000 at 53,7"
}

# Its RPATH has a folder that the package lacks, and then that of a Pstream without MPI.
# bats test_tags=slow
@test "OpenFOAM conducts heat along a rod" {
    conda_environment openfoam=2412 mpich
    local foam=(env WM_PROJECT_DIR="$CONDA" LD_PRELOAD="$CONDA/lib/mpich-3.3/libPstream.so")
    as_user sh <"$INPUTS/rod"
    as_user WM_PROJECT_DIR="$CONDA" "$CONDA/bin/blockMesh"
    as_user WM_PROJECT_DIR="$CONDA" "$CONDA/bin/decomposePar"
    answers_alike 'No Iterations \d+' "${foam[@]}" laplacianFoam -parallel
    # The probes are in the cells around 0.1125 and 0.6125.
    equal "$(tail -n 1 "$FILES/home/postProcessing/probes/0/T" | xargs)" '1 311.25 361.25'
}

# bats test_tags=slow
@test "NWChem finds the energy of a hydrogen molecule" {
    need nwchem.mpich
    answers_alike 'Total SCF energy = +\K\S+\.\d{9}' nwchem.mpich hydrogen.nw
    contains "$ANSWER" -1.1167
}

# bats test_tags=slow
@test "programs of conda's in C, C++ and Fortran share the UCX that they bring" {
    conda_environment mpich=5 gfortran
    local programs=$BATS_TEST_DIRNAME/programs
    local link=(-L"$CONDA/lib" -lmpi "-Wl,--no-as-needed,-lucp,--disable-new-dtags,-rpath,$CONDA/lib")
    c++ -idirafter "$CONDA/include" "$programs/classes.cc" -lmpicxx "${link[@]}" -o "$FILES/bin/classes"
    cd "$BATS_TEST_TMPDIR"
    "$CONDA/bin/gfortran" -w -DF08 -DMPI_5 -I"$CONDA/include" "$programs"/{checking.f90,bindings.F90} -lmpifort "${link[@]}" -o "$FILES/bin/bindings"
    cc -I"$CONDA/include" "$programs/which_library.c" -L"$CONDA/lib" -lmpi -Wl,--disable-new-dtags,-rpath,"$CONDA/lib" -o "$FILES/bin/opens"

    job --lama-mpi -n2 classes
    contains "$output" 'received 1121' 'caught 45' 'on LAMA'
    equal "$(loaded 'libmpi(cxx)?'), $(loaded 'libuc[mstp]')" "2 $OURS, 2 $CONDA/lib"
    job --lama-mpi -n3 bindings
    equal "$output" 'LAMA passed'
    equal "$(loaded 'libmpi(fort)?'), $(loaded 'libuc[mstp]')" "3 $OURS, 3 $CONDA/lib"

    # A UCX that is opened before MPI_Init serves us too. After it, the program gets ours,
    # which is its own if that is on LD_LIBRARY_PATH.
    job --lama-mpi opens libucs.so.0
    equal "$output" "LAMA 10 $CONDA/lib"
    job --lama-mpi opens -- "$CONDA/lib/libucp.so.0"
    equal "$output" "LAMA 10 $(pkg-config --variable=libdir ucx)"
    job --lama-mpi env LD_LIBRARY_PATH="$CONDA/lib" opens -- libucp.so.0
    equal "$output" "LAMA 10 $CONDA/lib"
}
