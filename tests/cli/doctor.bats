# lama doctor on this machine's first two CPUs, without Slurm. For devices, hwloc is told that those
# are two packages; a rank's GPU or NIC is then a plain file with the name of the driver's.
# shellcheck disable=SC2016 # variables in single quotes are for the ranks' shells
load cli
load fake_root

# shellcheck disable=SC2034 # for refused()
COMMAND=doctor

setup_file() {
    build_patient "$BATS_FILE_TMPDIR/patient"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    PATH=$BATS_FILE_TMPDIR:$PATH
    RANKS=()
}

stop_ranks() {
    touch stop
    ((${#RANKS[@]} == 0)) || wait "${RANKS[@]}"
    rm -f stop ready.*
    RANKS=()
}

teardown() {
    stop_ranks
}

are_ready() {
    (($(find . -name 'ready.*' | wc -l) == $1))
}

start() {
    "$@" 3>&- &
    RANKS+=($!)
}

# start_ranks COUNT SCRIPT: with the variables that mpirun sets, and the rank in $0.
start_ranks() {
    stop_ranks
    for ((rank = 0; rank < $1; rank++)); do
        start env OMPI_COMM_WORLD_{,LOCAL_}RANK=$rank OMPI_COMM_WORLD_{,LOCAL_}SIZE="$1" taskset -c 0,1 bash -c "$2" $rank
    done
    eventually are_ready "$1"
}

# examine STATUS [OPTION]...
examine() {
    run "-$1" --separate-stderr lama doctor --pid "${RANKS[*]}" --format json "${@:2}"
}

# cured FINDINGS CAUSE SCRIPT: two ranks have them, and none once the advice has replaced the cause.
cured() {
    local advice
    start_ranks 2 "$2 bash -c '$3'"
    examine 1
    equal "$(findings "$output")" "$1"
    advice=$(jq -r '.findings[0].advice' <<<"$output")
    start_ranks 2 "lama exec ${advice//--lama-/--} -- bash -c '$3'"
    examine 0
}

pretend_devices() {
    local folder package
    fake_root 1
    export HWLOC_THISSYSTEM=1
    mkdir -p dev root/sys/class/infiniband
    touch dev/{nvidia,uverbs}{0,1} dev/renderD12{8,9}
    # The files' numbers run against the bus.
    for package in 0 1; do
        folder=$(pci_function "${package}1" "$package" 0302 10de 20b0)
        put "$folder/drm/renderD$((129 - package))/dev" 226:128
        put "proc/driver/nvidia/gpus/${folder##*/}/information" "Model: \t\t A100\nDevice Minor: \t $((1 - package))"
        folder=$(pci_function "${package}2" "$package" 0207 15b3 101b)
        put "$folder/infiniband/mlx5_$package/node_guid" 0
        put "$folder/infiniband_verbs/uverbs$((1 - package))/ibdev" "mlx5_$package"
        ln -s "../../${folder#sys/}/infiniband/mlx5_$package" root/sys/class/infiniband/
    done
}

GPU='patient open=dev/nvidia$((1 - CUDA_VISIBLE_DEVICES))'

@test "far-gpu is found by the driver's numbers, and is gone after its advice" {
    pretend_devices
    cured far-gpu:0,1 'CUDA_VISIBLE_DEVICES=$((1 - $0)) taskset -c $0' "$GPU"
    equal "$(jq -c '[.nodes[].ranks[] | [.cpus, .gpus]]' <<<"$output")" '[["0","0"],["1","1"]]'
    start_ranks 2 'taskset -c $0 patient sleep open=dev/renderD$((128 + $0))'
    examine 1
    equal "$(jq -r '.findings[].evidence' <<<"$output")" 'Rank 0, on CPUs 0, has GPU 1 open, and rank 1 is nearer to it.'
}

@test "shared-gpu is found, and is gone after its advice" {
    pretend_devices
    cured 'far-gpu:1 shared-gpu:0,1' 'CUDA_VISIBLE_DEVICES=0 taskset -c $0' "$GPU"
}

@test "far-nic is found, and is gone after its advice" {
    pretend_devices
    cured far-nic:0,1 'LAMA_NICS=mlx5_$((1 - $0)) taskset -c $0' 'patient open=dev/uverbs$((1 - ${LAMA_NICS#*_}))'
}

@test "a rank that opens every device is judged by the GPU that it maps, and by its nearest NIC" {
    local all='open=dev/nvidia0 open=dev/nvidia1 open=dev/uverbs0 open=dev/uverbs1'
    pretend_devices
    start_ranks 2 "taskset -c \$0 patient $all map=dev/nvidia\$((1 - \$0))"
    examine 0
    start_ranks 2 "taskset -c \$0 patient $all map=dev/nvidia\$0"
    examine 1
    equal "$(findings "$output")" far-gpu:0,1
}

@test "programs that a script runs side by side are ranks, and are told to take a part each" {
    start taskset -c 0,1 bash -c 'taskset -c 0 patient & taskset -c 0 patient & wait'
    eventually are_ready 2
    examine 1
    equal "$(findings "$output") $(jq -r '.findings[].advice' <<<"$output")" 'shared-cpu:0,1 --lama-map=even --lama-part=0/2'
    stop_ranks
    start taskset -c 0,1 bash -c 'for part in 0 1; do lama exec --map=even --part=$part/2 patient & done; wait'
    eventually are_ready 2
    examine 0
}

@test "the first tasks of two jobs are two ranks" {
    for job in 11 12; do
        start env SLURM_JOB_ID=$job SLURM_STEP_ID=0 SLURM_PROCID=0 taskset -c 0 patient
    done
    eventually are_ready 2
    run lama doctor --pid "${RANKS[*]}" --format json
    equal "$(jq -c '[.nodes[].ranks[].rank]' <<<"$output")" '[0,0]'
}

@test "a command is run to its end, and its output stays out of the JSON" {
    run -1 --separate-stderr lama doctor --format json -- \
        sh -c 'for _ in a b; do taskset -c 0 patient seconds=1.5 & done; wait; echo done'
    equal "$(findings "$output") ${stderr-}" 'shared-cpu:0,1 done'
    run -0 lama doctor -- patient seconds=1
    contains "$output" 'patient has 1 rank on 1 node, and nothing was found wrong'
}

@test "a command that fails, is missing or is over at once gets a message" {
    run -1 lama doctor -- sh -c 'patient seconds=1; exit 3'
    contains "$output" 'nothing was found wrong' 'sh has failed with status 3'
    run -1 lama doctor -- no-such-program
    contains "$output" 'cannot run no-such-program: No such file'
    run -1 lama doctor -- true
    contains "$output" 'true has ended before it could be observed'
}

@test "names stay text on the terminal, in the page and in JSON" {
    local name=$'<b>\e[2J) R 1\n"\xff'
    NAME=$name start_ranks 1 'exec patient "name=$NAME"'
    run -0 lama doctor --pid "${RANKS[0]}"
    contains "$output" '<b>\x1b[2J) R 1\x0a"\xff' '1 of 1 thread busy'
    lacks "$output" $'\e'
    run -0 lama doctor --pid "${RANKS[0]}" --format html
    contains "$output" '&#60;b&#62;' '<svg'
    lacks "$output" '<b>'
    contains "$output" $'\n</pre>'
    examine 0
    equal "$(jq -r '.nodes[].ranks[].program' <<<"$output")" "${name%?}"$'\xef\xbf\xbd'
}

@test "a process that is gone, or ends meanwhile, gets a message" {
    start_ranks 1 'exec patient sleep seconds=1'
    run -1 lama doctor --pid "${RANKS[0]}" --seconds 2
    contains "$output" 'has ended while it was observed'
    run -1 lama doctor --pid "${RANKS[0]}"
    contains "$output" "there is no process ${RANKS[0]}"
}

@test "a malformed command line is refused" {
    refused 2 'one of --job ID, --pid PID and -- COMMAND'
    refused 2 'one of --job ID, --pid PID and -- COMMAND' --pid 1 -- true
    refused 2 '--pid=1x: give the ids' --pid 1x
    refused 2 "a step is a number or 'batch'" --job 1.x
    refused 2 "give a job's id" --job '1;2'
    refused 2 'from 0.2 to 600' --pid 1 --seconds 0
    refused 2 'text, json or html' --pid 1 --format svg
}
