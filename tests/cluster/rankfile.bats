# shellcheck disable=SC2016 # variables in single quotes are for the job's shell
load cluster

setup_file() {
    cluster_start --node 'pack:2 core:4 pu:2' --nodes 3
    printf '\xef\xbb\xbf# by hand\r\nrank 2=n3 slot=1:0-1\r\nrank 0=n3 cpus=5\r\n\r\nrank 1=n1 slot=0:*\r\nrank 3=n3 cpus=5' \
        >"$FILES/home/named"
    printf 'rank 0=+n1 slot=7\nrank 1=+n0 slot=0\n' >"$FILES/home/relative"
}

NAMED='n3:5 n1:0-7 n3:8-11 n3:5'

@test "every rank is where its line says, stand-alone and in a job" {
    equal "$(placed srun --lama-rankfile=named where)" "$NAMED"
    equal "$(last_job NodeList)" 'n[1,3]'
    equal "$(placed salloc -Q -N3 -n40 --exclusive srun --lama-rankfile=named where)" "$NAMED"
    equal "$(batch 'srun where' -N3 --exclusive --lama-rankfile=named | in_rank_order)" "$NAMED"
    equal "$(placed srun -n1 --lama-rankfile=named where)" n3:5
}

@test "relative hosts count the step's nodes" {
    equal "$(placed srun --lama-rankfile=relative where)" 'n2:14-15 n1:0-1'
    equal "$(placed srun -w n2,n3 --lama-rankfile=relative where)" 'n3:14-15 n2:0-1'
    equal "$(placed salloc -Q -N3 --exclusive srun -x n2 --lama-rankfile=relative where)" 'n3:14-15 n1:0-1'
}

@test "a step's rankfile beats the job's map, and the other way round" {
    equal "$(placed salloc -Q -N3 --exclusive --lama-map=node srun --lama-rankfile=named where)" "$NAMED"
    equal "$(placed salloc -Q -N3 --exclusive --lama-rankfile=named srun -n2 --lama-map=node where)" 'n1:0-1 n2:0-1'
}

@test "a fault is refused with its line before anything starts" {
    run -1 as_user salloc -Q -N2 --exclusive srun --lama-rankfile=named echo ran
    contains "$output" 'named, line 3: the host n3 is unknown'
    run -1 as_user salloc -Q -N3 srun --lama-rankfile=named echo ran
    contains "$output" 'named, line 3: CPU 5 of n3 is outside the allocation'
    run -1 as_user srun -n5 --lama-rankfile=named echo ran
    contains "$output" 'named, line 6: here is the last rank'
    run -1 user_script 'echo "rank 0=n9 slot=0" >far; srun --lama-rankfile=far echo ran'
    contains "$output" 'far, line 1: the host n9 is unknown'
    run -1 as_user srun --distribution=cyclic --lama-rankfile=named echo ran
    contains "$output" 'Leave out --exact, --distribution'
}

@test "the places travel as data, which no task sees, and the node checks them" {
    local forge='SLURM_LAMA_ROLE=inner SLURM_LAMA_TICKET=1=0,0,0,0,0,0\;rankfile=/etc/shadow'
    run -0 as_user srun --lama-rankfile=named env
    lacks "$output" SLURM_LAMA
    equal "$(placed "$forge SLURM_LAMA_SEATS_0='1;0' srun -n1 where")" n1:1
    run ! user_script "$forge SLURM_LAMA_SEATS_0='0-15;0' srun -n1 echo ran"
    contains "$output" 'CPU 2 of n1 is outside the allocation'
    for masks in '' '1;1' '1;x'; do
        run ! user_script "$forge SLURM_LAMA_SEATS_0='$masks' srun -n1 echo ran"
        contains "$output" 'are damaged'
    done
}
