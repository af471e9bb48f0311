# Ranks land where `lama plan` says, however the job was made. The nodes pretend their shape.
# shellcheck disable=SC2016 # variables in single quotes are for the job's shell
load cluster

SHAPE='pack:2 [numa] core:4 pu:2'

setup_file() {
    cluster_start --node "$SHAPE" --nodes 3
}

on_two() {
    planned --nodes 2 --node "$SHAPE" "$@"
}

@test "the README's example, stand-alone" {
    equal "$(placed srun -N2 -n16 --lama-map=nbsch --lama-mppr=1:c where)" \
        'n1:0-1 n2:0-1 n1:8-9 n2:8-9 n1:2-3 n2:2-3 n1:10-11 n2:10-11 n1:4-5 n2:4-5 n1:12-13 n2:12-13 n1:6-7 n2:6-7 n1:14-15 n2:14-15'
    equal "$(last_job JobState)" COMPLETED
}

@test "the report has the lines of lama plan, and says that these nodes only pretend" {
    run -0 as_user srun -N2 -n16 --lama-map=nbsch --lama-mppr=1:c --lama-report true
    equal "$(grep MCW <<<"$output" | sort -k4,4n)" \
        "$(lama plan -n 16 --nodes 2 --node "$SHAPE" --map nbsch --mppr 1:c | sed 's/^.node0/[n1/; s/^.node1/[n2/')"
    equal "$(count_lines "$output" 'not applied')" 2
}

@test "every option is in the help of srun, sbatch and salloc" {
    for command in srun sbatch salloc; do
        run -0 as_user $command --help
        contains "$output" --lama-{map,mppr,bind,order,smt,cpus,membind}= --lama-{oversubscribe,report} --lama=
    done
}

@test "many requests in one allocation, whichever distribution each needs" {
    local requests=(
        '-n12 --map=csbnh' '-n24 --map=csbnh' '-n24 --map=scbnh --bind=1h' '-n3 --map=core'
        '-n7 --map=node' '-n10 --map=socket --order=sequential' '-n20 --map=csnh --order=s'
        '-n4 --map=numa --bind=numa' '-n4 --bind=3c' '-n6 --mppr=1:c,2:s' '-n32 --map=hwthread'
        '-n40 --map=nsch --mppr=1:c --oversubscribe' '-n6 --smt=1 --cpus=2-11 --map=cnsh'
        '-n48 --mppr=3:c' '-n2 --bind=none --map=node'
    ) script='' i
    for i in "${!requests[@]}"; do
        script+="srun ${requests[i]// --/ --lama-} where >$i.txt; "
    done
    as_user salloc --quiet -N2 --exclusive bash -ec "$script"
    for i in "${!requests[@]}"; do
        # shellcheck disable=SC2086 # a request is several words
        equal "${requests[i]}: $(in_rank_order <"$FILES/home/$i.txt")" "${requests[i]}: $(on_two ${requests[i]})"
    done
}

@test "options of sbatch, #SBATCH lines and salloc reach the job's steps, whose own win" {
    equal "$(batch $'#SBATCH -N2 -n4 --exclusive --lama-map=node\n#SBATCH --lama-smt=1\nsrun where' | in_rank_order)" \
        'n1:0 n2:0 n1:8 n2:8'
    equal "$(batch 'srun --lama-map=socket where' -N2 -n4 --exclusive --lama-map=node --lama-bind=2c | in_rank_order)" \
        'n1:0-3 n1:8-11 n2:0-3 n2:8-11'
    equal "$(placed salloc -Q -N1 --exclusive --lama-map=h,c,n --lama-oversubscribe srun -n17 where)" \
        "$(planned --node "$SHAPE" -n 17 --map hcn --oversubscribe)"
    equal "$(placed salloc -Q -N2 --lama-map=node srun --lama=off where)" 'n1:unbound n2:unbound'
}

@test "every spelling of srun's options gives the same layout" {
    local spellings=('-n4 -N2' '-n 4 -N 2' '--ntasks=4 --nodes=2' '--ntasks 4 --nodes 2' '-uN2 -Qn 4'
        '-N2 --ntasks-per-n 2' '-n9 -N2 -n4 --' '-n4 --nodel n[1-2]' '-n4 -xn3 --comment -n9') script='set -f; ' i
    for i in "${!spellings[@]}"; do
        script+="srun --lama-ma node ${spellings[i]} where >$i.txt; "
    done
    script+="SLURM_NTASKS=4 srun -N2 --lama-map=node where >variable.txt"
    as_user salloc --quiet -w 'n[1-2]' --exclusive bash -ec "$script"
    for i in "${!spellings[@]}" variable; do
        equal "$i $(in_rank_order <"$FILES/home/$i.txt")" "$i n1:0-1 n2:0-1 n1:8-9 n2:8-9"
    done
    equal "$(user_script 'SLURM_NTASKS=2 srun -lN2 --lama-map=node where' | sort)" $'0: 0 n1 0-1\n1: 1 n2 0-1'
}

@test "a step may use part of its job: -w, -x, -r and -N" {
    local job='salloc -Q -N3 --exclusive srun --lama-map=node'
    equal "$(placed "$job" -n3 -w n3,n2 where)" 'n2:0-1 n3:0-1 n2:8-9'
    equal "$(placed "$job" -n3 -x n2 where)" 'n1:0-1 n3:0-1 n1:8-9'
    equal "$(placed "$job" -n2 -N2 -r1 where)" 'n2:0-1 n3:0-1'
    equal "$(placed "$job" -n2 -w n3 where)" 'n3:0-1 n3:8-9'
    equal "$(placed "$job" where)" 'n1:0-1 n2:0-1 n3:0-1'
}

@test "a stand-alone srun asks for what the request implies" {
    equal "$(placed srun -N1 -n3 --lama-bind=2c where)" 'n1:0-3 n1:4-7 n1:8-11'
    equal "$(last_job CPU_IDs)" 0-11
    equal "$(placed srun -n2 --lama-map=socket --lama-bind=socket where)" 'n1:0-7 n1:8-15'
    equal "$(placed srun -N2 -n24 --lama-map=csbnh where)" "$(on_two -n 24)"
    equal "$(placed srun -N2 -n40 --lama-oversubscribe where)" "$(on_two -n 40 --oversubscribe)"
    equal "$(placed srun -n12 --lama-mppr=1:c where | tr ' ' '\n' | sort -u | wc -l)" 12
    equal "$(placed srun -N2 -n5 --lama-map=node where | sed 's/:[^ ]*//g')" 'n1 n2 n1 n2 n1'
    equal "$(placed srun -n6 --lama-mppr=2:n where | sed 's/:[^ ]*//g')" 'n1 n1 n2 n2 n3 n3'
    equal "$(placed srun -n4 --lama-mppr=1:s where)" 'n1:0-1 n1:8-9 n2:0-1 n2:8-9'
    equal "$(placed srun -w n2,n3 -n4 --lama-map=node where | sed 's/:[^ ]*//g')" 'n2 n3 n2 n3'
    equal "$(placed srun -w n1 -n20 --lama-bind=core where | wc -w)" 20
}

@test "a request without a map says so if it leaves nodes empty" {
    run -0 as_user srun -N2 -n2 --exclusive --lama-bind=core where
    contains "$output" 'uses 1 of the 2' '1 n1 2-3'
}

@test "on shared nodes, ranks stay within the job's cores" {
    local other cpus
    other=$(as_user sbatch --parsable -w n1 -n6 --wrap 'sleep 60')
    eventually test -e "$FILES/home/slurm-$other.out"
    equal "$(last_job NodeList)" n1
    cpus=$(last_job CPU_IDs)

    run -0 placed salloc -Q -w 'n[1-2]' -n12 --ntasks-per-core=1 bash -c \
        "'srun --lama-map=nsch --lama-mppr=1:c where; scontrol -d show job \$SLURM_JOB_ID >job.txt'"
    as_user scancel "$other"
    mapfile -t owned < <(grep -oP 'CPU_IDs=\K\S*' "$FILES/home/job.txt")
    equal "$output" "$(planned -n 12 --map nsch --mppr 1:c \
        --node "$SHAPE" --allowed "${owned[0]}" --node "$SHAPE" --allowed "${owned[1]}")"
    run -1 lama plan --node "$SHAPE" --allowed "${owned[0]}" --cpus "$cpus"
}

@test "-c is the default width, and its step still has all the job's CPUs" {
    equal "$(placed salloc -Q -N2 --exclusive srun -n4 -c4 --lama-map=socket where)" \
        'n1:0-3 n1:8-11 n2:0-3 n2:8-11'
    equal "$(placed salloc -Q -N1 --exclusive srun -n2 -c2 --lama-map=socket where)" 'n1:0-1 n1:8-9'
    equal "$(placed srun -N2 -n4 -c8 --lama-map=node where)" 'n1:0-7 n2:0-7 n1:8-15 n2:8-15'
    equal "$(batch 'srun where' -N1 -n2 -c8 --lama-map=core | in_rank_order)" 'n1:0-7 n1:8-15'
    equal "$(placed salloc -Q -N2 --exclusive srun -c8 --lama-map=node where)" 'n1:0-7 n2:0-7 n1:8-15 n2:8-15'
    equal "$(placed srun -n2 -c4 --lama-smt=1 where)" 'n1:0,2,4,6 n1:8,10,12,14'
}

@test "--ntasks-per-node is a limit on the node" {
    equal "$(placed srun -N2 --ntasks-per-node=3 --exclusive --lama-map=core where)" "$(on_two -n 6 --mppr 3:n)"
    equal "$(batch 'srun where' -N2 --ntasks-per-node=3 --exclusive --lama-map=scnh | in_rank_order)" \
        "$(on_two -n 6 --mppr 3:n --map scnh)"
}

@test "--hint=nomultithread and --threads-per-core leave one thread of each core" {
    local expected='n1:0 n2:0 n1:8 n2:8'
    equal "$(placed srun -N2 -n4 --exclusive --hint=nomultithread --lama-map=node where)" "$expected"
    equal "$(placed salloc -Q -N2 --exclusive srun -n4 --hint=nomultithread --lama-map=node where)" "$expected"
    equal "$(placed salloc -Q -N2 --exclusive --hint=nomultithread srun -n4 --lama-map=node where)" "$expected"
    equal "$(placed salloc -Q -N2 --exclusive --threads-per-core=1 srun -n4 --lama-map=node where)" "$expected"
}

@test "with a distribution of the user's own, the map applies within it" {
    equal "$(placed salloc -Q -N2 --exclusive srun -n4 -m cyclic --lama-map=csbnh where)" \
        'n1:0-1 n2:0-1 n1:2-3 n2:2-3'
    equal "$(placed salloc -Q -N2 --exclusive srun -n4 -m block --lama-map=node where)" \
        'n1:0-1 n1:8-9 n2:0-1 n2:8-9'
}

@test "two --exact steps run side by side on different cores" {
    local step='srun --exact -n2 -c4 --lama-map=core sh -c'
    run -0 as_user salloc -Q -N1 --exclusive bash -ec "
        $step 'where; touch a; until [ -e b ]; do sleep 0.05; done' &
        $step 'where; touch b; until [ -e a ]; do sleep 0.05; done'; wait"
    equal "$(awk '/^[01] n1/ { print $3 }' <<<"$output" | sort -n | paste -sd ' ')" '0-3 4-7 8-11 12-15'
    # Whether the step inherits the job's -c is up to Slurm's release; either way it fits.
    as_user salloc -Q -N1 -n2 -c4 srun --exact -n2 --lama-map=core true
}

@test "each task of a job array has its layout" {
    run -0 batch 'srun where >array-$SLURM_ARRAY_TASK_ID.txt' --array=1-3 -w 'n[1-2]' -n4 --exclusive --lama-map=node
    for task in 1 2 3; do
        equal "$(in_rank_order <"$FILES/home/array-$task.txt")" 'n1:0-1 n2:0-1 n1:8-9 n2:8-9'
    done
}

@test "a job is probed once, and a step on one node not at all" {
    local show='printenv SLURM_STEP_ID | sort -u'
    run -0 as_user salloc -Q -N2 --exclusive --lama-map=node bash -ec \
        "srun -N1 -n4 $show; srun -n4 $show; srun -n6 --lama-bind=2c $show"
    equal "${lines[*]}" '0 2 3'
    equal "$(as_user srun -N1 -n2 --lama-map=core printenv SLURM_STEP_ID)" $'0\n0'
}

@test "the example scripts do what they say" {
    local examples=$ROOT/contrib/examples
    install -m 644 "$examples"/*.sbatch "$FILES/home"
    for example in "$examples"/*.sbatch; do
        as_user sbatch --quiet -w 'n[1-2]' --output="$(basename "$example" .sbatch).out" "${example##*/}" where
    done
    eventually queue_is_empty
    cd "$FILES/home"
    equal "$(grep '^[0-9]' pure-mpi.out | in_rank_order)" "$(on_two -n 16)"
    equal "$(count_lines "$(<pure-mpi.out)" MCW)" 16
    equal "$(in_rank_order <hybrid.out)" 'n1:0,2,4,6 n1:8,10,12,14 n2:0,2,4,6 n2:8,10,12,14'
    equal "$(sed -n 11,18p compare-maps.out | in_rank_order)" "$(on_two -n 8 --map socket --mppr 2:s)"
    equal "$(wc -l <compare-maps.out)" 27
}
