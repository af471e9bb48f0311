# The order under Slurm's topology: eight pretend nodes, which are dealt round two switches.
load cluster

setup_file() {
    printf 'SwitchName=%s\n' 'odd Nodes=n[1,3,5,7]' 'even Nodes=n[2,4,6,8]' 'top Switches=odd,even' >"$BATS_FILE_TMPDIR/topology.conf"
    cluster_start --node 'core:2 pu:1' --nodes 8 --topology "$BATS_FILE_TMPDIR/topology.conf"
    "$ROOT/tests/cli/patterns" halo 7 16 1 1 7 >"$FILES/home/chain"
}

# How often a chain of ranks changes its node, and its switch. The rank at place P is P * STEP.
count_changes() {
    tr ' ' '\n' | awk -F '[n:]' -v step="$1" '{ node[NR - 1] = $2 }
        END { for (at = 1; at < 16; at++) { a = node[(at - 1) * step % 16]; b = node[at * step % 16]; nodes += a != b; switches += (a + b) % 2 }
              print nodes, switches }'
}

@test "srun cuts a chain once between the switches, as the plan and the report for its job do" {
    local placement
    placement=$(placed salloc -Q -N8 --exclusive srun -n16 --lama-traffic=chain where)
    equal "$(count_changes 7 <<<"$placement")" '7 1'
    equal "$(placed srun -N8 -n16 --lama-grid=16 where | count_changes 1)" '7 1'
    # shellcheck disable=SC2016 # for the job's shell
    run -0 --separate-stderr as_user salloc -Q -N8 --exclusive sh -c '
        lama plan --job $SLURM_JOB_ID -n 16 --traffic chain --format json
        lama traffic chain --job $SLURM_JOB_ID --traffic chain --format json'
    equal "$(jq -rs '[.[0].ranks[] | "\(.host):\(.cpus)"] | join(" ")' <<<"$output")" "$placement"
    equal "$(jq -cs '.[1].networks.slurm | [.shape, (.average_hops * 7 | round)]' <<<"$output")" '["2 leaves, 2 stages",16]'
}
