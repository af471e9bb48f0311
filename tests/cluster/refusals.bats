# Bad input: one message, a status that is not 0, no task started, and (in teardown) no node drained.
# shellcheck disable=SC2016 # variables in single quotes are for the job's shell
load cluster

setup_file() {
    cluster_start
}

# refused COMMAND-LINE PART...
refused() {
    rm -f "$FILES/home/started"
    run ! user_script "$1 touch started"
    ((status < 124))
    equal "$(count_lines "$output" 'lama: ')" 1
    contains "$output" "${@:2}"
    [[ ! -e $FILES/home/started ]]
}

@test "bad syntax is refused by srun, salloc and sbatch alike, before there is a job" {
    for command in srun salloc 'sbatch --wrap'; do
        for case in 'map=csn:Try csnh' 'mppr=1c:COUNT:LEVEL' 'bind=2n:more than one node' \
            'order=up:natural or' 'smt=0:from 1' 'cpus=3-1:backwards' 'membind=far:no such policy'; do
            run -1 user_script "${command/ / --lama-${case%%:*} } $([[ $command == *wrap ]] || echo "--lama-${case%%:*}") true"
            equal "${#lines[@]}" 1
            contains "$output" "--lama-${case%%:*}: " "${case#*:}"
        done
    done
    equal "$(as_root scontrol show job)" 'No jobs in the system'
}

@test "an #SBATCH line is checked at submission" {
    run -1 batch $'#SBATCH --lama-map=sxnh\ntrue'
    contains "$output" '--lama-map=sxnh'
}

@test "a stand-alone request that cannot fit does not queue" {
    refused 'srun -N2 -n24 --lama-mppr=1:c' '24 ranks do not fit' 'allows 16' --nodes --lama-oversubscribe
}

@test "a stand-alone request that does not fit its job fails the job" {
    refused 'srun -N2 -n6 --lama-mppr=1:s' '6 ranks do not fit: --lama-mppr=1:s allows 4 (2 on each of 2 nodes)' --nodes
    equal "$(last_job JobState)" FAILED
    refused 'srun -N1 -n1 --lama-bind=L3' 'needs an L3 cache'
}

@test "in a job that is too small, the message names the flags to add, and they do it" {
    refused 'salloc -Q -N1 -n4 srun --lama-mppr=1:c' 'allows 2' '--ntasks=4 --ntasks-per-core=1'
    as_user salloc -Q -N1 --ntasks=4 --ntasks-per-core=1 srun --lama-mppr=1:c true
    refused 'salloc -Q -N2 -n4 srun --lama-bind=2c' '--ntasks=4 --cpus-per-task=4'
    as_user salloc -Q -N2 --ntasks=4 --cpus-per-task=4 srun --lama-bind=2c true
    refused 'salloc -Q -N1 -n2 srun -n9 --lama-map=core' '9 ranks do not fit' 'take 2'
    refused 'salloc -Q -N1 --exclusive srun -n5 -c3 --lama-map=core' '--cpus-per-task=3 stands for --lama-bind=3h'
}

@test "nodes that the job does not have are refused" {
    refused 'salloc -Q -w n1 srun -w n2 --lama-map=core' 'not in job'
    refused 'salloc -Q -N1 -n2 srun -N2 --lama-map=core' 'needs 2 nodes'
    refused 'srun --jobid=99999 --lama-map=core' 'job 99999'
}

@test "a component that does not fit stops the whole heterogeneous step" {
    refused 'salloc -Q -N2 --exclusive srun -n1 : -n9 --lama-mppr=1:c' 'component 1: 9 ranks do not fit'
    refused 'salloc -Q -N2 srun -N2 --lama-map=node : -N1' 'component 1 needs 1 node of its own' --multi-prog
    refused 'srun -n1 : -n1 --lama-map=sideways' sideways
}

@test "a role beyond the step's ranks is refused" {
    for way in srun 'salloc -Q -N1 --exclusive srun' 'salloc -Q -N2 --exclusive srun'; do
        refused "$way -n2 --lama-roles='2 bind=2c'" 'names rank 2, and there are only 2'
    done
}

@test "long and hostile values are refused as text" {
    refused 'srun --lama-cpus=$(seq -s, 20000)' 'limit of 4096'
    refused 'srun --lama-map='\''$(touch started);%s%n'\' '$(touch started);%s%n'
    refused 'srun --lama-map=$'\''c\nlama: \e[2J'\' 'c\x0alama: \x1b[2J'
    refused 'salloc -Q -N2 srun -n 20000000 --lama-oversubscribe' 'limited to 16777216'
}

@test "a failure on one node ends the step on all, with one message for that node" {
    printf 'n1\nn1\nn1\nn2\n' >"$FILES/home/hosts"
    PATIENCE=30 run ! as_user salloc -Q -N2 --exclusive \
        srun -n4 -m arbitrary -w ./hosts --lama-mppr=1:s sleep 100
    ((status != 124))
    equal "$(count_lines "$output" 'lama: ')" 1
    contains "$output" 'lama: n1: 3 ranks do not fit'
}
