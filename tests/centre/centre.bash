# shellcheck shell=bash
# A cluster as a computing centre configures it. Its two nodes have 2 sockets x 4 cores x 2 threads,
# with GPUs 0 and 1 on the second socket and 2 and 3 on the first. Its switches list n2 before n1.
# Jobs have a site default in the partitions `sited` and `even`, and none in `main`.
CENTRE=$ROOT/tests/centre

# Writes its files to a folder, and sets CENTRE_OPTIONS to what the sandbox needs besides --node.
centre_describe() {
    "$ROOT/contrib/describe-node" 'pack:2 [numa] core:4 pu:2' Package:{1=gpu:{41,42},0=gpu:{81,82}}:nvidia \
        Package:{0=nic:{83:hsn0,84:hsn1},1=nic:{43:hsn2,44:hsn3}} >"$1/node.xml"
    printf '%s\n' '[default sited]' 'map = socket' 'membind = local' \
        '[default even]' 'map = even' omp 'gpu = all' >"$1/site"
    printf '%s\n' 'SwitchName=first Nodes=n2' 'SwitchName=second Nodes=n1' 'SwitchName=top Switches=first,second' >"$1/topology"
    # shellcheck disable=SC2034 # for the caller
    CENTRE_OPTIONS=(--nodes 2 --gpu 4-7 --gpu 4-7 --gpu 0-3 --gpu 0-3 --site "$1/site" --topology "$1/topology"
        --conf 'PartitionName=sited Nodes=ALL' --conf 'PartitionName=even Nodes=ALL'
        --conf 'SelectTypeParameters=CR_Core,CR_CORE_DEFAULT_DIST_BLOCK')
}

# centre_steps real|pretend COUNT
# The steps of a seeded series, as a script that prints what the judge reads. LAMA_SEED and LAMA_TRIALS
# choose other steps.
centre_steps() {
    python3 -B "$CENTRE/steps.py" "$1" "${LAMA_SEED:-1}" "${LAMA_TRIALS:-$2}"
}

# centre_judge real|pretend NODE.XML LOG
centre_judge() {
    python3 -B "$CENTRE/judge.py" "$@"
}
