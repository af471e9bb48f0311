# lama-mpiexec. What both launchers can do is tried on both: on srun in a job, and on Hydra outside.
# shellcheck disable=SC2016 # variables in single quotes are for the sandbox's shells
load mpi

setup_file() {
    need mpicc.mpich mpiexec.hydra
    cluster_start --node 'pack:1 core:4 pu:1' --nodes 2
    mpicc.mpich "$BATS_TEST_DIRNAME/programs/which_library.c" -o "$FILES/bin/for-mpich"
    # Prints its rank, and then what its argument expands to.
    install /dev/stdin "$FILES/bin/say" <<<'#!/bin/sh
        eval "echo ${PMI_RANK-$PMIX_RANK}:$1"'
    install -D "$FILES/bin/say" "$FILES/home/folder/hidden"
}

in_job() {
    as_user salloc --quiet -N2 -n8 lama-mpiexec "$@"
}

outside() {
    as_user lama-mpiexec "$@"
}

# prints EXPECTED LAUNCHER ARGUMENT...: in any order.
prints() {
    run -0 "${@:2}" </dev/null
    equal "$(sort <<<"$output" | paste -sd ' ')" "$1"
}

both_print() {
    prints "$1" in_job "${@:2}"
    prints "$1" outside "${@:2}"
}

@test "a program for MPICH runs on our library, and programs between colons form one world" {
    both_print 'LAMA 1' -n 1 for-mpich
    for launcher in in_job outside; do
        contains "$($launcher -np 1 for-mpich : --n=2 for-mpich : for-mpich </dev/null)" 'LAMA 10'
    done
    both_print '0:a 1:b 2:b 3:c' say a : -n 2 say b : say c
}

@test "what a program for MPICH spawns runs on our library too" {
    mkdir "$FILES/home/a=b"
    mpicc.mpich -x c - -o "$FILES/home/a=b/spawns" <<'EOF'
#include <mpi.h>
#include <stdio.h>
int main(int argc, char **argv) {
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Comm others;
    int length;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&others);
    if (others == MPI_COMM_NULL)
        MPI_Comm_spawn(argv[0], (char *[]){"child", NULL}, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &others, MPI_ERRCODES_IGNORE);
    MPI_Get_library_version(text, &length);
    printf("%s:%.4s\n", argv[1], text);
    MPI_Comm_disconnect(&others);
    return MPI_Finalize();
}
EOF
    prints 'child:LAMA child:LAMA parent:LAMA' outside -n 1 a=b/spawns parent
}

@test "each program has its own variables, folder and path" {
    both_print '0:all,x=y,own 1:all,x=y,all' -genv A all -genv C=all -x B=x=y -env C own say '$A,$B,$C' : say '$A,$B,$C'
    both_print '0:/run/sandbox/home/folder 1:/run/sandbox/home' -wdir folder say '$(pwd)' : say '$(pwd)'
    both_print 0:found -n 1 -path /run/sandbox/home/folder hidden found
}

@test "rank 0 gets the input, lines get labels, and a failure is the status" {
    for launcher in in_job outside; do
        equal "$($launcher cat : true <<<hello)" hello
        run -7 $launcher -n 1 sh -c 'exit 7' </dev/null
    done
    prints '0: a 1: a' in_job -l -n 2 echo a
    prints '[0] a [1] a' outside -l -n 2 echo a
    PATIENCE=20 run ! in_job false : sleep 100 </dev/null
    contains "$output" 'task 0: Exited with exit code 1'
}

@test "ranks go to the hosts that the line names, as Hydra deals them" {
    local line node='$SLURMD_NODENAME'
    printf '%s\n' '# two at a time' 'n2 slots=2' n1:1 >"$FILES/home/hosts"
    for line in '-host n2:2,n1' '-hosts n2,n2,n1' '-f hosts'; do
        # shellcheck disable=SC2086 # two words
        prints '0:n2 1:n2 2:n1 3:n2' in_job $line -n 4 say "$node"
    done
    prints '0:n2 1:n2 2:n1' in_job -f hosts say "$node"
    prints '0:n2 1:n1 2:n1' in_job -host n2 say "$node" : -host n1 -n 2 say "$node"
    prints '0:n1 1:n1 2:n2 3:n2 4:n1' in_job -ppn 2 -n 5 say "$node"
    prints '0:n1 1:n2' in_job -ppn 1 say "$node"
    # Hydra forks the ranks here, and tells each how many share its host.
    prints '0:3 1:3 2:1 3:3' outside -launcher fork -hosts n2:2,n1 -n 4 say '$MPI_LOCALNRANKS'
    prints '0:3 1:2 2:3 3:2 4:3' outside -launcher fork -hosts n1,n2 -n 3 say '$MPI_LOCALNRANKS' : -n 2 say '$MPI_LOCALNRANKS'
}

@test "in a job, it takes the job's size, overcommits, uses PMIx if asked, and runs within a step" {
    equal "$(in_job echo a </dev/null | wc -l)" 8
    equal "$(in_job -oversubscribe -n 9 echo a </dev/null | wc -l)" 9
    prints '0:1 1:1' as_user SLURM_MPI_TYPE=pmix salloc --quiet -n2 lama-mpiexec say '$(env | grep -c ^PMIX_NAMESPACE=)'
    prints 'LAMA 3' as_user srun -N1 -n1 -c2 lama-mpiexec -oversubscribe -n 2 for-mpich
}

# The sandbox's nodes bind nothing, so these launchers only print their arguments.
@test "-bind-to reaches each launcher in its own words" {
    ln -s /bin/echo "$BATS_TEST_TMPDIR/srun"
    ln -s /bin/echo "$BATS_TEST_TMPDIR/mpiexec.hydra"
    local level PATH=$BATS_TEST_TMPDIR:$PATH
    for level in none:none hwthread:threads core:cores numa:ldoms socket:sockets; do
        contains "$(SLURM_JOB_ID=1 lama-mpiexec -bind-to "${level%:*}" true)" " --cpu-bind=${level#*:} "
        contains "$(lama-mpiexec -bind-to "${level%:*}" true)" "-bind-to ${level%:*} "
    done
}

@test "a wrong line gets a message" {
    local status line message
    while IFS='|' read -r status line message; do
        # shellcheck disable=SC2086 # several words
        run "-$status" in_job $line </dev/null
        contains "$output" "$message"
    done <<'EOF'
2|-n 2|a program is missing
2|true :|a program is missing
2|-n 0 true|takes a number
2|-soft 2 true|does not take the option '-soft'
2|-env A|is incomplete
2|-host n[1-2] true|is not a host
2|-host n1 -hosts n2 true|Give only one
2|true : -host n1 true|has no -host
1|-map-by core true|cannot pass on '-map-by'
1|-bind-to l2cache true|srun has nothing for -bind-to
1|-n 1 -wdir /nowhere true|cannot enter '/nowhere'
EOF
    run -1 as_user PATH=/nowhere /run/sandbox/bin/lama-mpiexec true
    contains "$output" "it needs MPICH's Hydra"
}
