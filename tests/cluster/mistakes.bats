# A new user's mistakes. Each message must name the real cause, and its way out must work.
load cluster
load ../centre/centre

setup_file() {
    centre_describe "$BATS_FILE_TMPDIR"
    "$ROOT/contrib/describe-node" 'pack:2 [numa] core:4 pu:2' Package:{1=gpu:{41,42},0=gpu:{81,82}}:nvidia \
        Package:{0=slingshot:10:hsn0,1=slingshot:20:hsn1} >"$BATS_FILE_TMPDIR/node.xml"
    printf '[preset hybrid]\nmap = numa\n' >>"$BATS_FILE_TMPDIR/site"
    cluster_start --node "$BATS_FILE_TMPDIR/node.xml" "${CENTRE_OPTIONS[@]}"
    cp "$BATS_FILE_TMPDIR/node.xml" "$FILES/home/"
}

# Reads lines of "COMMAND | PART OF THE MESSAGE | WRONG PART OF THE COMMAND | WHAT TO WRITE IN ITS PLACE".
try_each() {
    local command message wrong right
    while IFS='|' read -r command message wrong right; do
        run ! user_script "$command true" </dev/null
        contains "$output" "$(sed 's/^ //; s/ $//' <<<"$message")"
        run -0 user_script "${command/"$wrong"/$right } true" </dev/null
    done
}

@test "mistakes in the values" {
    try_each <<'END'
srun -n2 --lama-map=sc | the token n (node) is missing. Try scnh | --lama-map=sc | --lama-map=scnh
srun -n2 --lama-map=sockets | Write socket | --lama-map=sockets | --lama-map=socket
srun -n2 --lama-map=cyclic | round the nodes, write node | --lama-map=cyclic | --lama-map=node
srun -n2 --lama-map=gpus | Write gpu | --lama-map=gpus | --lama-map=gpu
srun -n2 --lama-map=ppr:1:socket | use the option mppr, as in 1:s | --lama-map=ppr:1:socket | --lama-mppr=1:s
srun -n2 --lama-map=socket:PE=2 | use the option bind, as in 2c | --lama-map=socket:PE=2 | --lama-map=scbnh --lama-bind=2c
srun -n2 --lama-bind=4 | the level is missing | --lama-bind=4 | --lama-bind=4c
srun -n2 --lama-mppr=c:1 | the count must be a number | --lama-mppr=c:1 | --lama-mppr=1:c
srun -n2 --lama-smt=off | give the number of threads | --lama-smt=off | --lama-smt=1
srun -n2 --lama-cpus=0xff | does not belong in a list | --lama-cpus=0xff | --lama-cpus=0-7
srun -n2 --lama-membind=hbm | no high-bandwidth memory that the job may use. Write local | --lama-membind=hbm | --lama-membind=local
srun -n2 --lama=hybird | Choose from: hybrid, off | --lama=hybird | --lama=hybrid
END
}

@test "mistakes in the size of the job or the step" {
    try_each <<'END'
srun -N1 -n12 --lama-mppr=1:c | allows 8 on the largest 1 node that the job can get. Ask Slurm for more with --nodes | -N1 | -N2
srun -n40 --lama-map=core | add --lama-oversubscribe | -n40 | -n40 --lama-oversubscribe
srun -n2 -c2 --lama-bind=4c | --cpus-per-task=8 | -c2 | --cpus-per-task=8
srun -n1 --lama-bind=16c | no node offers more than 8. Ask for more cores, or bind to fewer | --lama-bind=16c | --lama-bind=8c
srun -n2 --lama-cpus=32-63 | the allowed CPUs, which are 0-15 | --lama-cpus=32-63 | --lama-cpus=0-15
srun -n2 --lama-cpus=4 | Here --lama-cpus leaves only CPU 4 | --lama-cpus=4 | --lama-cpus=0-3
srun -N2 --ntasks-per-node=2 --lama-mppr=1:n | --lama-mppr=1:n is below --ntasks-per-node=2 | --lama-mppr=1:n | --lama-mppr=2:n
salloc -Q -N1 -n4 srun --lama-mppr=1:c | give the job --ntasks=4 --ntasks-per-core=1 | -n4 | --ntasks=4 --ntasks-per-core=1
salloc -Q -N1 -n2 srun -n12 --lama-map=core | give the job --exclusive | -n2 | --exclusive
salloc -Q -N1 --exclusive srun -n2 --exact --lama-bind=4c | Give srun --cpus-per-task=8 | --exact | --exact --cpus-per-task=8
END
}

@test "mistakes with devices" {
    try_each <<'END'
srun -n2 --lama-gpu=nearest | Ask for some with Slurm's --gpus-per-node | -n2 | -n2 --gpus-per-node=2
srun -n2 --gpus=2 --lama-gpu=closest | Write nearest | --lama-gpu=closest | --lama-gpu=nearest
salloc -Q -n4 srun --lama-map=gpu | give that and --exclusive to sbatch or salloc | -n4 | -n4 --gpus-per-node=4 --exclusive
srun -n2 --lama-nic=hsi0 | Choose from: hsn0 | --lama-nic=hsi0 | --lama-nic=hsn0
srun -n2 --lama-nic=hsn0,hsn1 | write one pattern, such as 'hsn[01]' | --lama-nic=hsn0,hsn1 | --lama-nic='hsn[01]'
END
}

@test "mistakes with rankfiles, grids and the lama command" {
    printf 'rank 0=n1 slot=0\nrank 1=n1 slot=1:2\n' >"$FILES/home/ranks"
    try_each <<'END'
srun -n4 --lama-rankfile=ranks | ask for fewer ranks | -n4 | -n2
srun --lama-rankfile=ranks --lama-bind=core | Leave out --lama-bind | --lama-bind=core |
srun --lama-rankfile=ranks -m cyclic | Leave out --exact, --distribution | -m cyclic |
salloc -Q -w n1 -n2 srun --lama-rankfile=ranks | ask for the whole node | -n2 | --exclusive
srun -n8 --lama-grid=4x4 | Give -n 16 | -n8 | -n 16
lama plan --node node.xml --rankfile ranks && | --hosts gives the nodes your own names | --rankfile | --hosts n1 --rankfile
lama plan --node pu:4 --map gpu && | A synthetic string has no devices | pu:4 | node.xml
lama exec --lama-map=socket | Here write --map=socket | --lama-map=socket | --map=socket
END
}
