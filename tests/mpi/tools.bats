# The tool interface.
load mpi

setup_file() {
    cluster_start --node 'pack:1 core:4 pu:1' --nodes 2
    build_programs "$FILES/bin" tools tools_outside
}

@test "the tool interface works alone, and on two nodes" {
    passes tools -n1
    passes tools -N2 -n3
}

@test "a setting that is written before MPI_Init beats its variable, and counters outlast MPI_Finalize" {
    run -0 --separate-stderr mpi EAGER_LIMIT=4k SETTINGS=yes -N1 -n2 tools_outside
    equal "$(uniq <<<"$output")" 'limit 4096, then 2; spin 7; level 3; sent 4000, fragments 4000'
    # shellcheck disable=SC2154 # run sets it
    contains "$stderr" 'LAMA_MPI_EAGER_LIMIT=2 (' 'LAMA_MPI_RENDEZVOUS=fragments ('
}

@test "a wrong variable is named when the tool interface reads it" {
    run ! as_user LAMA_MPI_EAGER_LIMIT=much tools_outside
    contains "$output" 'LAMA_MPI_EAGER_LIMIT=much: write a number'
}

@test "each virtual rank has its own measurements, and cannot write the settings" {
    equal "$(vrun -n1 lama-vrun --ranks 2 tools_outside | uniq)" 'limit -1, refused, then -1; spin 50; level 2; sent 4000, fragments 0'
    passes tools -N2 -n2 env MOVE=yes lama-vrun --ranks 3 --balancer rotate </dev/null
}

@test "measurements go on after a checkpoint" {
    local program=(tools measurements_go_on_when_their_rank_moves)
    vrun -n1 env SAVE=yes lama-vrun --ranks 3 "${program[@]}"
    contains "$(vrun -n2 lama-vrun --restart saved/1 "${program[@]}")" passed
}

@test "the tool interface's constants are MPICH's" {
    need mpicc.mpich
    local value
    # MPICH 4.0 lacks two.
    while read -r value; do echo "_Static_assert($value, \"\");"; done < <(
        sed -nE '/_SESSION 9|NOT_ACCESSIBLE/d; s/^#define (\w+) ([0-9]+)$/\1 == \2/p' "$ROOT/comm/include/mpi_tool.h"
    ) >"$BATS_TEST_TMPDIR/values.c"
    (($(wc -l <"$BATS_TEST_TMPDIR/values.c") > 50))
    mpicc.mpich -fsyntax-only -include mpi.h "$BATS_TEST_TMPDIR/values.c"
}
