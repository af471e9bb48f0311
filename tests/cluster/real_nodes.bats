# `lama plan --job` and `--partition`, and `lama describe`, against what srun then does.
# shellcheck disable=SC2016 # variables in single quotes are for the job's shell
load cluster

setup_file() {
    local gpus=$BATS_FILE_TMPDIR/gpus.xml
    "$ROOT/contrib/describe-node" 'pack:2 [numa] l3:2 core:2 pu:2(indexes=2*8:1*2)' \
        Package:1=gpu:0{1,2}:nvidia Package:0=gpu:0{3,4}:nvidia >"$gpus"
    printf '[default narrow]\nbind = 1h\nmap = socket\n[default even]\nmap = even\ngpu = all\n' >"$BATS_FILE_TMPDIR/lama.conf"
    cluster_start --node 'pack:1 core:4 pu:1' --node "$gpus" --node "$gpus" --gpus 4 \
        --site "$BATS_FILE_TMPDIR/lama.conf" --conf 'PartitionName=narrow Nodes=n[2-3] Hidden=YES' \
        --conf 'PartitionName=even Nodes=ALL'

    # For one request in this job: what srun does, and then what is planned, as "NODE:CPUS:GPUS ...".
    install /dev/stdin "$FILES/bin/ran" <<'EOF'
#!/bin/bash
srun "${@/#--/--lama-}" sh -c 'echo $SLURM_PROCID $SLURMD_NODENAME:$LAMA_CPUS:$LAMA_GPUS' | sort -n | cut -d' ' -f2 | xargs
EOF
    install /dev/stdin "$FILES/bin/plans" <<'EOF'
#!/bin/bash
set -o pipefail
lama plan --format csv "$@" | sed -E '1d; s/^[0-9]+,[0-9]+,([^,]*),"([^"]*)","?[^",]*"?,"?([0-9][-0-9,]*)?"?,$/\1:\2:\3/' | xargs
EOF
}

setup() {
    rm -f "$FILES/etc/lama-nodes.json"
}

# allocate OPTION...: prints the id of a job that lasts until it is cancelled.
allocate() {
    as_user salloc --no-shell "$@" 2>&1 | sed -n 's/.*Granted job allocation //p'
}

# agree 'JOB OPTIONS' 'REQUEST': the plan is what srun does, in the job and from outside it.
agree() {
    local answers
    mapfile -t answers < <(as_user bash -c "salloc -Q $1 bash -c '
        ran $2; plans --job \$SLURM_JOB_ID $2
        env -i PATH=\$PATH SLURM_CONF=\$SLURM_CONF TMPDIR=\$TMPDIR plans --job \$SLURM_JOB_ID $2'")
    [[ ${answers[0]} == n?:[0-9]* ]] || fail "srun did not run $2 in $1" || return
    equal "${answers[1]-}" "${answers[0]}"
    equal "${answers[2]-}" "${answers[0]}"
}

@test "a job's plan is what srun does on its unequal and partly owned nodes" {
    local other job
    other=$(allocate -w n2 -n1 -c6)
    job=$(allocate -w n1,n2 -n14)
    equal "$(as_user plans --job "$job" -n 5 --map nbsch)" 'n1:0: n2:3,11: n2:4,12: n1:1: n2:5,13:'
    equal "$(as_user SLURM_JOB_ID="$job" ran -n5 --map=nbsch)" 'n1:0: n2:3,11: n2:4,12: n1:1: n2:5,13:'
    # Inside one job, the plan for another takes nothing from the first.
    equal "$(as_user SLURM_JOB_ID="$other" SLURM_CPUS_PER_TASK=6 SLURM_NTASKS=1 plans --job "$job" -n 1)" n1:0:
    as_user scancel "$job"
    agree '-w n2,n3 -n12' '-n6 --map=sL3nch --order=s'
    as_user scancel "$other"
}

@test "the job's ranks, -c, ranks per node and hint hold for its plan" {
    agree '-w n2,n3 -n4 -c4' --map=node
    agree '-w n2,n3 --exclusive --ntasks-per-node=3 --hint=nomultithread' --map=socket
    agree '-N3 --exclusive' --map=node
    agree '-w n2,n3 --exclusive --ntasks-per-node=3 --hint=nomultithread' '--roles="0-1 bind=2c"'
}

@test "--nodes takes the job's first nodes, as srun's -N does" {
    run -0 as_user salloc -Q -N3 --exclusive sh -c \
        'ran -N2 -n4 --map=nch; plans --job $SLURM_JOB_ID --nodes 2 -n4 --map=nch'
    equal "$output" $'n1:0: n2:0,8: n1:1: n2:1,9:\nn1:0: n2:0,8: n1:1: n2:1,9:'
    run -1 as_user salloc -Q -N2 sh -c 'lama plan --job $SLURM_JOB_ID --nodes 3 -n 2'
    contains "$output" 'has only 2 nodes'
}

@test "a job's plan has only the job's GPUs" {
    local other
    other=$(allocate -w n2 --gres=gpu:2)
    agree '-w n2,n3 --gres=gpu:2 --mincpus=14' '-n4 --map=gpu'
    as_user scancel "$other"
    agree '-w n2,n3 --exclusive --gpus-per-node=4' '-n6 --map=socket --gpu=nearest'
    run -1 as_user salloc -Q -w n2 --exclusive sh -c 'ran --map=gpu; lama plan --job $SLURM_JOB_ID --map gpu'
    equal "$(count_lines "$output" 'the step has none of the GPUs of n2')" 2
}

@test "where Slurm binds the GPUs, a plan has srun's nodes and CPUs, and warns of the GPUs" {
    run -0 --separate-stderr as_user salloc -Q -w n2,n3 --exclusive -n4 --gpus-per-task=2 sh -c \
        'ran --map=gpu; env -u SLURM_JOB_ID plans --job $SLURM_JOB_ID --map=gpu'
    equal "$(sed -E 's/:[^: ]*( |$)/\1/g' <<<"$output" | uniq -d)" 'n2:4-7,12-15 n2:0-3,8-11 n3:4-7,12-15 n3:0-3,8-11'
    # shellcheck disable=SC2154 # run sets it
    contains "$stderr" "the job has Slurm choose each task's GPUs"
}

@test "the site's default and the job's own options fill a plan in, and it says so" {
    agree '-p narrow -N1 --exclusive' '-n3 --smt=1'
    agree '-p even -w n2 --exclusive --gres=gpu:4' '-n2 --smt=1'
    agree '-p even -w n2 --exclusive' '-n3 --smt=1'
    agree '-p even -w n1' '-n1 --smt=1'
    run -0 --separate-stderr as_user salloc -Q -w n2 --exclusive --lama-bind=2c sh -c \
        'lama plan --job $SLURM_JOB_ID -n2 --map socket --format json'
    equal "$(jq -r '[.ranks[].cpus, .notes[]] | join(" ")' <<<"$output")" \
        "0-1,8-9 4-5,12-13 as in srun, the job or the site's default adds --bind=2c"
}

@test "a job's nodes serve rankfiles, exports, explanations and lama traffic" {
    local job
    job=$(allocate -w n1,n3 --exclusive --job-name='a JobState=PENDING')
    equal "$(user_script "plans --job $job --rankfile <(echo rank 0=n3 slot=1:0)")" n3:4,12:
    equal "$(as_user lama plan --job "$job" -n3 --map nch --format hostfile | xargs)" 'n1 n3 n1'
    run -1 as_user lama plan --job "$job" -n 13 --mppr 1:c --explain
    contains "$output" 'In all, 12 ranks fit'
    printf 'src,dst,bytes\n0,1,100\n' >"$FILES/home/pair.csv"
    equal "$(as_user lama traffic pair.csv --job "$job" --map node)" \
        "$(as_user lama traffic pair.csv --node 'core:4 pu:1' --node /run/sandbox/etc/n3.xml --map node)"
    as_user scancel "$job"
}

@test "a task of a job array is named as squeue names it" {
    equal "$(batch 'plans --job ${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID --map=core; ran --map=core' --array=1-2 -w n1 |
        uniq -c | awk '{ print $1 }' | xargs)" '2 2'
}

@test "a job that cannot be asked gets its reason" {
    local pending theirs pair
    pending=$(as_user sbatch --parsable --hold --wrap true)
    run -1 as_user lama plan --job "$pending"
    contains "$output" "job $pending is pending" --partition=main
    as_user scancel "$pending"
    run -1 as_user lama plan --job "$pending"
    contains "$output" 'has ended' CANCELLED
    run -1 as_user lama plan --job 99999
    contains "$output" 'Slurm knows no job 99999'

    theirs=$(as_root salloc --no-shell 2>&1 | sed -n 's/.*Granted job allocation //p')
    run -1 as_user lama plan --job "$theirs"
    contains "$output" 'belongs to root'
    as_root scancel "$theirs"

    pair=$(as_user sbatch --parsable --hold -n1 : -n1 --wrap true)
    for id in "$pair" "$pair+1"; do
        run -1 as_user lama plan --job "$id"
        contains "$output" heterogeneous
    done
    as_user scancel "$pair"
}

@test "without descriptions, a partition's plan says how to get them, and that works" {
    run -1 as_user lama plan --partition narrow
    contains "$output" /run/sandbox/etc/lama-nodes.json "with 'lama describe'" --job=ID \
        "'lama describe --partition=narrow --output=nodes.json', and export LAMA_NODE_TYPES=nodes.json"
    run -1 as_user lama describe
    contains "$output" 'cannot write' --output
    as_user lama describe --partition=narrow --output=nodes.json
    equal "$(as_user LAMA_NODE_TYPES=nodes.json plans --partition narrow -n2)" 'node0:0: node0:4:'
    run -1 as_user LAMA_NODE_TYPES=nodes.json lama plan --partition main --hosts n1
    contains "$output" 'has no description of n1'
    run -1 as_user lama plan --partition mian
    contains "$output" 'Name one of' main narrow
}

@test "one command describes every type, and a partition's plan is what srun does, without a job" {
    local newest
    run -0 as_root sh -c 'umask 077; lama describe'
    contains "$output" 'ok     1 node like n1 in ' 'Sockets=1 CoresPerSocket=4' 'ok     2 nodes like n'
    equal "$(stat -c %a "$FILES"/etc/lama-nodes.json*)" 644
    contains "$(as_user lama check)" 'lama-nodes.json describes every node'

    newest=$(last_job JobId)
    run -0 --separate-stderr as_user plans --partition main --nodes 2 -n8 --map gpu
    contains "$stderr" 'several types' 'the most common, that of n2' '1 like n1, 2 like n2'
    equal "$(last_job JobId)" "$newest"
    equal "$(sed 's/node0/n2/g; s/node1/n3/g' <<<"$output")" \
        "$(as_user salloc -Q -w n2,n3 --exclusive --gres=gpu:4 ran -n8 --map=gpu)"

    run -0 --separate-stderr as_user plans --partition main --nodes 3 -n9 --map nsch
    contains "$stderr" 'its first 3 nodes'
    equal "$(sed 's/node0/n1/g; s/node1/n2/g; s/node2/n3/g' <<<"$output")" \
        "$(as_user salloc -Q -N3 --exclusive ran -n9 --map=nsch)"
    equal "$(as_user plans --partition main --hosts n1 -n2)" 'n1:0: n1:1:'
    equal "$(as_user plans --partition even --hosts n1 -n2)" 'n1:0-1: n1:2-3:'
    equal "$(as_user plans --partition even -n2)" 'node0:0-3,8-11:2-3 node0:4-7,12-15:0-1'
    run -1 as_user lama plan --partition narrow --nodes 3
    contains "$output" 'has only 2 nodes'
}

@test "a node whose type has changed in Slurm is noticed, and described again" {
    as_root lama describe
    as_root scontrol update 'nodename=n[2-3]' AvailableFeatures=nps4 ActiveFeatures=nps4
    run -1 as_user lama plan --partition narrow
    contains "$output" 'is out of date: n2 had Sockets=2' ActiveFeatures=nps4 "'lama describe'"
    run -0 as_user lama plan --partition main
    contains "$output" 'leaves out 2 nodes'
    run -1 as_user lama check
    contains "$output" FAULT 'out of date'
    as_root lama describe --partition narrow
    as_user lama check
}

@test "a type that is busy or drained keeps its description, and the others are stored" {
    local job
    as_root lama describe
    job=$(allocate -w n1)
    run -1 as_root lama describe --wait 1
    contains "$output" 'FAULT  1 node like n1' 'ok     2 nodes' --wait
    as_user scancel "$job"
    as_root scontrol update nodename=n1 state=drain reason=repair
    run -1 as_root lama describe
    as_root scontrol update nodename=n1 state=resume
    contains "$output" 'down or drained'
    equal "$(as_user plans --partition main --hosts n1 -n1)" n1:0:
}

@test "a damaged, later or foreign file is neither used nor replaced" {
    local file=$FILES/etc/lama-nodes.json whole
    as_root lama describe
    whole=$(<"$file")
    for damage in '.version = 2/version 2' '.types[0].cpus = "0-99"/damaged' '.types[1].topology |= .[:9]/damaged' \
        'del(.types[0].hardware)/damaged' '.types[0].nodes = [1]/damaged' '.types/not a file from'; do
        jq "${damage%/*}" <<<"$whole" >"$file"
        run -1 as_user lama plan --partition main
        contains "$output" lama-nodes.json "${damage##*/}"
    done
    echo ClusterName=x >"$file"
    run -1 as_root lama describe
    equal "$(<"$file")" ClusterName=x
}

@test "a partition's plan leaves out specialised cores" {
    # This sandbox is beside the file's own.
    run -0 "$ROOT/contrib/sandbox" --build "$BUILD" ${LAMA_SLURM:+--slurm "$LAMA_SLURM"} --nodes 1 \
        --node-conf 'Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 CpuSpecList=0-3' --conf TaskPluginParam=SlurmdOffSpec -- sh -c '
        lama describe >/dev/null
        lama plan --partition main --format json | jq -r ".ranks[].cpus" | xargs
        salloc -Q --exclusive srun -n6 --lama-map=core printenv LAMA_CPUS | sort -n | xargs'
    equal "$output" $'4-5 6-7 8-9 10-11 12-13 14-15\n4-5 6-7 8-9 10-11 12-13 14-15'
}

@test "where srun cannot plan a job's step, the message says why" {
    local job
    run -1 as_user salloc -Q -N2 --distribution=cyclic sh -c 'lama plan --job $SLURM_JOB_ID'
    contains "$output" 'Unset SLURM_DISTRIBUTION'

    job=$(allocate -n1)
    sed -i '1i relaunch = no' "$FILES/etc/lama.conf"
    run -1 as_user lama plan --job "$job"
    sed -i 1d "$FILES/etc/lama.conf"
    contains "$output" "'relaunch = no'" --node
    mv "$FILES"/etc/plugstack.conf{,.off}
    run -1 as_user lama plan --job "$job"
    mv "$FILES"/etc/plugstack.conf{.off,}
    as_user scancel "$job"
    contains "$output" 'plugin is not enabled'
}

# bats test_tags=slow
@test "a controller that does not answer ends a plan with a message" {
    local controller
    controller=$(as_root cat /run/sandbox/slurmctld.pid)
    as_root kill -STOP "$controller"
    run as_user sh -c 'lama plan --job 1 & lama plan --partition main; wait'
    as_root kill -CONT "$controller"
    contains "$output" 'cannot look up job 1' 'cannot look up partition main' '--node plans without Slurm'
}
