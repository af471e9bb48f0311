# The manual's examples that need Slurm: each srun line of the cookbook, on its centre's node, against
# the plan that follows it; and the tutorials, from their first command to their last.
load cluster

# page NAME: a page of the manual, with each continued command on one line.
page() {
    sed -e :more -e '/\\$/ { N; s/\\\n *//; b more; }' "$ROOT/docs/$1.md"
}

# recipes NODE GPUS: runs those that are planned for NODE.xml.
recipes() {
    local step plan count=0
    cd "$BATS_TEST_TMPDIR" || return
    ln -s "$ROOT/contrib" .
    page cookbook | sed -n 's/^\$ contrib/contrib/p' | bash -e
    cluster_start --node "$PWD/$1.xml" --gpus "$2"
    while read -r step && read -r plan; do
        [[ $plan == *"$1.xml"* ]] || continue
        # The sandbox keeps no cores for the system.
        equal "$(placed "${step%./app} where")" "$(eval "planned $(sed 's/--allowed [^ ]*//; s/--format.*//' <<<"$plan")")"
        ((++count))
    done < <(page cookbook | sed -n 's/^    srun/srun/p; s/^\$ lama plan//p')
    ((count > 0))
}

# Tasks print in any order, and the rest depends on the release of Slurm or on the site file's length.
comparable() {
    sed -E 's/(this Slurm,|step=|, line) ?[0-9.]+/\1/' | sort
}

# tutorial NAME RUNNER: starts the page's sandbox, and has as_user or as_root type its console blocks.
tutorial() {
    local command expected count=0
    cd "$BATS_TEST_TMPDIR" || return
    ln -s "$ROOT/contrib" .
    page "$1" | sed -n 's/^\$ contrib/contrib/p' | bash -e
    eval "cluster_start $(page "$1" | sed -n 's|^    contrib/sandbox ||p')"
    cp -RL . "$FILES/home"
    chown -R nobody "$FILES/home"
    chmod 755 "$FILES/home"
    while IFS= read -rd '' command && IFS= read -rd '' expected; do
        equal "$($2 bash -c "$command" 2>&1 </dev/null | comparable)" "$(printf %s "$expected" | comparable)"
        ((++count))
    done < <(page "$1" | awk '/^[$#] |^```/ { if (open) printf "%s%c", shown, 0; open = 0 }
                              /^```/ { console = /console/ }
                              open { shown = shown $0 "\n" }
                              console && /^[$#] / { printf "%s%c", substr($0, 3), 0; open = 1; shown = "" }')
    ((count >= 10))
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

@test "the user's tutorial shows what its commands print" {
    tutorial tutorial as_user
}

@test "the administrator's tutorial shows what its commands print" {
    tutorial tutorial-admin as_root
}
