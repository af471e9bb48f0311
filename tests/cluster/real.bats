# Two nodes with this machine's own shape: masks come from the kernel, ranks from real MPI libraries.
# shellcheck disable=SC2016 # variables in single quotes are for the job's shell
load cluster

setup_file() {
    need mpicc.openmpi mpicc.mpich
    (($(nproc) >= 2)) || fail 'these tests need two CPUs'
    cluster_start --node real --nodes 2
    for library in openmpi mpich; do
        mpicc.$library -D_GNU_SOURCE -o "$FILES/bin/$library-where" "$BATS_TEST_DIRNAME/programs/mpi_where.c"
    done
}

JOB='salloc -Q -N2 --exclusive'
# Two CPUs of each node, so that the layouts are the same on any machine.
TWO_CPUS=$(lama plan -n 2 --map hwthread --format json | jq -r '[.ranks[].cpus] | join(",")')
REQUESTS=('-n4 --map=nhc' '-n4 --map=hcn' '-n3 --map=hcn' '-n6 --map=hcn --oversubscribe')

step_for() {
    echo "srun ${1// --/ --lama-} --lama-bind=h --lama-cpus=$TWO_CPUS"
}

plan_for() {
    # shellcheck disable=SC2086 # a request is several words
    planned --nodes 2 --bind h --cpus "$TWO_CPUS" $1
}

@test "the kernel's masks are the plan's" {
    for request in "${REQUESTS[@]}"; do
        equal "$(placed "$JOB $(step_for "$request")" mask)" "$(plan_for "$request")"
    done
    equal "$(placed srun -N2 -n2 --lama-map=node mask)" "$(planned -n 2 --nodes 2 --map node)"
    equal "$(placed srun -N1 -n1 --exclusive --lama-bind=none mask)" "$(planned -n 1 --bind none)"
}

@test "the report shows the kernel's mask, and says what holds it" {
    run -0 as_user srun -N1 -n2 --exclusive --lama-map=hwthread --lama-report true
    equal "$(grep MCW <<<"$output" | sort)" "$(lama plan -n 2 --map hwthread | sed 's/^.node0/[n1/')"
    contains "$output" 'lama: n1: tasks are bound by affinity'
}

@test "--lama-report alone shows Slurm's binding, and changes nothing" {
    local step="$JOB srun -N1 -n1 --cpu-bind=map_cpu:${TWO_CPUS#*,}"
    run -0 user_script "$step --lama-report mask"
    contains "$output" "$(user_script "$step mask")" "tasks keep Slurm's binding" \
        "$(lama plan -n 1 --cpus "${TWO_CPUS#*,}" --bind h | sed 's/^.node0/[n1/')"
}

@test "the memory policy is the kernel's" {
    for case in local:bind:0 preferred:prefer:0 interleave:interleave:0 none:default; do
        equal "$(as_user srun -n1 --exclusive --lama-membind=${case%%:*} awk 'NR == 1 { print $2 }' /proc/self/numa_maps)" \
            "${case#*:}"
    done
    equal "$(as_user srun -n1 --exclusive --lama-membind=local printenv LAMA_MEMS)" 0
}

@test "Open MPI under pmix has Slurm's ranks, on the plan's CPUs" {
    for request in "${REQUESTS[@]}"; do
        run -0 user_script "OMPI_MCA_mpi_yield_when_idle=1 $JOB $(step_for "$request") --mpi=pmix openmpi-where"
        equal "$(in_rank_order <<<"$output")" "$(plan_for "$request")"
        equal "$(awk '$1 != $4' <<<"$output")" ''
    done
}

@test "MPICH under pmi2 has Slurm's ranks, on the plan's CPUs" {
    for request in "${REQUESTS[@]}"; do
        run -0 user_script "$JOB $(step_for "$request") --mpi=pmi2 mpich-where leave"
        equal "$(in_rank_order <<<"$output")" "$(plan_for "$request")"
        equal "$(awk '$1 != $4' <<<"$output")" ''
    done
}

@test "MPICH knows who shares a node where block or cyclic will do" {
    for request in "${REQUESTS[@]:0:2}"; do
        equal "$(user_script "$JOB $(step_for "$request") --mpi=pmi2 mpich-where leave" | cut -d' ' -f5 | sort -u)" 2
    done
}

@test "mpirun works in a job with a request, and its daemons are not bound" {
    local all
    all=$(user_script "$JOB srun -N1 -n1 --cpu-bind=none mask" | cut -d' ' -f3)
    for launcher in 'mpirun.openmpi --bind-to none --map-by node' 'mpiexec.mpich -ppn 1'; do
        run -0 batch "$launcher -n 2 sh -c 'echo \$(hostname) \$(mask | sed \"s/.* //\") \${LAMA_CPUS-free}'" \
            -N2 -n2 --exclusive --lama-map=hwthread --lama-mppr=1:n
        equal "$(sort <<<"$output")" "n1 $all free"$'\n'"n2 $all free"
    done
    run -0 batch 'mpirun.openmpi -n 2 --map-by node openmpi-where' -N2 -n2 --exclusive --lama-map=node
    equal "$(sort <<<"$output" | cut -d' ' -f1,2 | paste -sd ' ')" '0 n1 1 n2'
}

@test "lama check is content with a node that slurm.conf describes rightly" {
    run -0 as_user srun -w n2 lama check
    contains "$output" 'was built for this Slurm' 'describes n2 as hwloc finds it'
}

@test "a real OpenMP program gets a thread on each CPU of its rank" {
    local step="srun -N1 -n1 --exclusive --lama-cpus=$TWO_CPUS --lama-bind=none --lama-omp openmp-where"
    cc -D_GNU_SOURCE -fopenmp -o "$FILES/bin/openmp-where" "$BATS_TEST_DIRNAME/programs/openmp_where.c"
    equal "$(user_script "$step" | sort -V)" "thread ${TWO_CPUS%,*}"$'\n'"thread ${TWO_CPUS#*,}"
    run -0 user_script "OMP_NUM_THREADS=3 $step"
    equal "$(count_lines "$output" '^thread [0-9]*$')" 3
    contains "$output" "lama: n1: warning: the threads of OMP_NUM_THREADS=3 outnumber a rank's 2 CPUs"
}
