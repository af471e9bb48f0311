# Slurm's "cores" are what slurm.conf says they are, which need not be the hardware's.
load cluster

SHAPE='pack:1 core:4 pu:2(indexes=2*4:1*2)'

teardown() {
    cluster_stop
}

@test "where slurm.conf gives only CPUs=, Slurm's numbers are threads" {
    cluster_start --node "$SHAPE" --node-conf CPUs=8 --conf SelectTypeParameters=CR_CPU
    equal "$(placed salloc -Q -n3 srun --lama-map=hwthread where)" 'n1:0 n1:4 n1:1'
    equal "$(placed salloc -Q -n3 srun -n1 --lama-bind=none where)" 'n1:0-1,4'
    equal "$(placed salloc -Q -n8 srun -n1 --lama-bind=none where)" 'n1:0-7'
    run -0 as_user HWLOC_SYNTHETIC="$SHAPE" lama check --node n1
}

@test "where slurm.conf counts a core as one CPU, they are cores" {
    cluster_start --node "$SHAPE" --node-conf 'CPUs=4 Sockets=1 CoresPerSocket=4 ThreadsPerCore=2'
    equal "$(placed salloc -Q -n3 srun --lama-map=core where)" 'n1:0,4 n1:1,5 n1:2,6'
    equal "$(placed srun -n2 --lama-bind=2c where)" 'n1:0-1,4-5 n1:2-3,6-7'
    run -0 as_user HWLOC_SYNTHETIC="$SHAPE" lama check --node n1
}

@test "where Slurm hands out threads, a stand-alone srun still gets whole cores" {
    cluster_start --conf SelectTypeParameters=CR_CPU
    equal "$(placed srun -N2 -n16 --lama-map=nbsch --lama-mppr=1:c where)" \
        "$(planned --nodes 2 --node 'pack:2 core:4 pu:2' --map nbsch)"
    equal "$(placed srun -n4 --lama-bind=core where | tr ' ' '\n' | sort -u | grep -c -- -)" 4
}
