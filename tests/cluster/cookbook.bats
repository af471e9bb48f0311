# Each srun line of the cookbook, on its centre's node, against the plan that follows it.
load cluster

# recipes NODE GPUS: runs those that are planned for NODE.xml.
recipes() {
    local step plan count=0
    cd "$BATS_TEST_TMPDIR" || return
    ln -s "$ROOT/contrib" .
    sed -n 's/^\$ contrib/contrib/p' "$ROOT/docs/cookbook.md" | bash -e
    cluster_start --node "$PWD/$1.xml" --gpus "$2"
    while read -r step && read -r plan; do
        [[ $plan == *"$1.xml"* ]] || continue
        # The sandbox keeps no cores for the system.
        equal "$(placed "${step%./app} where")" "$(eval "planned $(sed 's/--allowed [^ ]*//; s/--format.*//' <<<"$plan")")"
        ((++count))
    done < <(sed -n 's/^    srun/srun/p; s/^\$ lama plan//p' "$ROOT/docs/cookbook.md")
    ((count > 0))
}

teardown() {
    cluster_stop
}

@test "the recipes for LUMI-G and Frontier" {
    recipes lumi-g 8
}

@test "the recipe for LUMI-C" {
    recipes lumi-c 0
}

@test "the recipe for Aurora" {
    recipes aurora 6
}
