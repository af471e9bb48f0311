# The manual's examples that need Slurm: each srun line of the cookbook, on its centre's node, against
# the plan that follows it; and the tutorials, from their first command to their last.
load cluster

# page NAME: a page of the manual, with each continued command on one line.
page() {
    sed -e :more -e '/\\$/ { N; s/\\\n *//; b more; }' "$ROOT/docs/$1.md"
}

# A task that prints its rank, node, CPUs and devices.
TASK="sh -c 'echo \$SLURM_PROCID \$SLURMD_NODENAME \$LAMA_CPUS/\$LAMA_MEMS/\$LAMA_GPUS/\$LAMA_NICS'"

# start_centre NODE GPUS [COUNT]
start_centre() {
    cd "$BATS_TEST_TMPDIR" || return
    ln -s "$ROOT/contrib" .
    page cookbook | sed -n "/>$1.xml/s/^\$ contrib/contrib/p" | bash -e
    cluster_start --node "$PWD/$1.xml" --gpus "$2" --nodes "${3:-1}"
}

# The same as `placed` shows of that task, from the options of a `lama plan`. The sandbox keeps no cores
# for the system.
previewed() {
    eval "lama plan --format json $(sed 's/--allowed [^ ]*//; s/--format.*//' <<<"$1")" |
        jq -r '[.ranks[] | "n\(.node + 1):" + ([.cpus, .mems, .gpus, .nics] | join("/"))] | join(" ")'
}

# recipes NODE GPUS [COUNT]: runs those that are planned for NODE.xml.
recipes() {
    local step plan count=0
    start_centre "$@"
    echo "0-99 $TASK" >"$FILES/home/programs"
    while read -r step && read -r plan; do
        [[ $plan == *"$1.xml"* ]] || continue
        step=${step/.\/app/$TASK}
        equal "$(placed "${step/python train.py/$TASK}")" "$(previewed "$plan")"
        ((++count))
    done < <(page cookbook | sed -En 's/^    (srun|for)/\1/p; s/^\$ lama plan//p')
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

@test "the recipe for JUWELS Booster" {
    recipes juwels-booster 4
}

@test "the recipe for Polaris" {
    recipes polaris 4
}

@test "the recipe for Perlmutter" {
    recipes perlmutter 4
}

@test "the recipe for an ensemble on Alps" {
    local line plan
    start_centre alps 4
    line=$(page cookbook | sed -n 's/^    for/for/p')
    plan=$(page cookbook | sed -n '/alps.xml/s/^\$ lama plan//p')
    echo "${line/.\/app/"$TASK >run-\$i"}" >"$FILES/home/ensemble"
    as_user salloc -Q --exclusive --gpus-per-node=4 bash ensemble
    for part in 0 1 2 3; do
        equal "$(in_rank_order <"$FILES/home/run-$part")" "$(previewed "${plan/2\/4/$part/4}")"
    done
}

@test "the recipe for NEMO on ARCHER2" {
    recipes archer2 0 2
}

@test "the recipe for DGX nodes" {
    recipes dgx 8 2
}

@test "the user's tutorial shows what its commands print" {
    tutorial tutorial as_user
}

@test "the administrator's tutorial shows what its commands print" {
    tutorial tutorial-admin as_root
}
