# What MPI's objects say of themselves, and the program's functions that they call.
load mpi

PROGRAMS=(queries callbacks type_queries window_queries)

setup_file() {
    cluster_start --node 'pack:1 core:4 pu:1' --nodes 2
    build_programs "$FILES/bin" "${PROGRAMS[@]}"
}

all_pass() {
    for program in "${PROGRAMS[@]}"; do passes "$program" "$@"; done
}

@test "objects answer alone, and on two nodes" {
    all_pass -n1
    all_pass -N2 -n5
}

@test "objects answer under lama-vrun" {
    all_pass -n2 lama-vrun --ranks 3
}
