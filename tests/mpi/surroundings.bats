# The library under another launcher, in containers, and where the node is short of something.
load mpi

setup_file() {
    cluster_start --node 'pack:1 core:4 pu:1' --nodes 2
    build_programs "$FILES/bin" loads faults communicators windows
}

# hydra ARGUMENT...: MPICH's mpiexec, in a job that has both nodes.
hydra() {
    as_user LAMA_MPI_COUNTERS=yes salloc -Q -N2 --exclusive mpiexec.mpich "$@" </dev/null
}

@test "Hydra starts one world, through a descriptor or a port, and says who shares a node" {
    need mpiexec.mpich
    for port in '' -pmi-port; do
        run -0 hydra $port -hosts n1 -n 4 loads small
        [[ $(received "$output") == 'shm eager '*' 5000' ]]
        equal "$(count_lines "$output" 'passed small')" 1
        contains "$output" 'rank=3 endpoints'
        run -0 hydra $port -ppn 1 -n 4 loads large
        equal "$(received "$output")" 'ucx fragments 5 5242880'
        run -0 hydra $port -ppn 2 -n 5 loads large
        contains "$(received "$output")" 'shm get'
    done
}

@test "under Hydra, MPI_Abort ends the job with its code" {
    need mpiexec.mpich
    for port in '' -pmi-port; do
        run -7 hydra $port -ppn 1 -n 2 faults aborts
        contains "$output" 'rank 1: MPI_Abort is called with the code 7'
    done
}

@test "a rank whose mpiexec does not answer is no world of one" {
    run -1 as_user PMI_PORT=localhost:1 PMI_ID=0 loads small
    contains "$output" 'mpiexec does not answer at PMI_PORT=localhost:1'
    run -1 as_user MPI_LOCALNRANKS=2 loads small
    contains "$output" 'one of 2 tasks, but it has no PMI'
}

@test "ranks in namespaces of their own fall back to UCX" {
    local container
    for container in 'unshare --user --map-current-user' 'unshare --user --map-root-user --pid --fork --mount-proc'; do
        # shellcheck disable=SC2086 # several words
        run -0 mpi COUNTERS=yes -N1 -n3 $container loads large
        equal "$(received "$output")" 'ucx fragments 5 5242880'
    done
    run -0 mpi LINK=ucx -N1 -n2 unshare --user --map-current-user loads large
    run -0 mpi --mpi=pmix -N2 -n4 unshare --user --map-current-user loads large
    passes windows -N1 -n3 unshare --user --map-current-user
}

@test "the ranks outside a container still share memory" {
    # shellcheck disable=SC2016 # for the task's shell
    run -0 mpi COUNTERS=yes -N1 -n3 sh -c '[ $SLURM_PROCID != 2 ] || set -- unshare --user --map-current-user; exec "$@" loads large'
    contains "$(received "$output")" 'shm get'
    contains "$output" 'rank=2 link=ucx'
}

@test "a full /dev/shm stops only a job that asks for UCX's shared memory, and is named" {
    # shellcheck disable=SC2016 # for the task's shell
    local full=(unshare --user --map-root-user --mount sh -c 'mount -t tmpfs -o size=4k full /dev/shm; echo >/dev/shm/all; exec "$@"' sh)
    mpi -N2 -n2 "${full[@]}" loads large
    run ! mpi LINK=ucx -N2 -n2 "${full[@]}" loads large
    contains "$output" '/dev/shm is full'
}

@test "a rank that runs out of descriptors says so" {
    for nodes in 1 2; do
        run ! mpi -N$nodes -n2 prlimit --nofile=200 loads without_descriptors
        contains "$output" 'has run out of file descriptors, of which it may have 200. Raise ulimit -n'
        lacks "$output" 'has died' container
    done
    run ! mpi -N2 -n2 prlimit --nofile=14 loads small
    contains "$output" 'Raise ulimit -n'
}
