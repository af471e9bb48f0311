# The project's two promises. A script or a program that was written against a release keeps
# working, and what users stored with a release opens whole in every later one.
#
# setup_file works as a user of the release that the file `release` names, and then upgrades: the
# tests get that user's home on a cluster where this build has taken the release's place.
# bats file_tags=slow
load ../cluster/cluster

RELEASE=$(<"$BATS_TEST_DIRNAME/release")
PREFIX=/run/sandbox/prefix
SITE=$BATS_FILE_TMPDIR/lama.conf
SHAPE='pack:2 [numa] core:2 pu:2'
STATEFUL_PROGRAMS=(own_state moved_objects)
# Eight steps, in each of which four ranks get 50,000 numbers: ones, twos, threes and fours.
TOTAL="total $((8 * 50000 * (1 + 2 + 3 + 4)))"

# Fails in a tarball, which has no history, and in a clone that is too shallow.
release_commit() {
    git -C "$ROOT" rev-parse --verify --quiet "$RELEASE^{commit}" 2>/dev/null
}

# Leaves the release's source and its installed files in $CACHE, where later runs find them.
build_release() {
    [[ ! -e $CACHE/complete ]] || return 0
    rm -rf "$CACHE"
    mkdir -p "$CACHE/source"
    git -C "$ROOT" archive "$commit" | tar -x -C "$CACHE/source"
    "$CACHE/source/contrib/build" "$CACHE/build" --prefix=$PREFIX "--with-slurm${LAMA_SLURM:+=$LAMA_SLURM}" \
        --with-ucx --with-pmi2 --with-metis
    make --silent -C "$CACHE/build" install DESTDIR="$CACHE/installed" >/dev/null
    touch "$CACHE/complete"
}

# start_with INSTALLATION: a cluster that has it at $PREFIX, and has no other LAMA.
start_with() {
    cluster_start --build "$1" --site "$SITE" --node "$SHAPE" --nodes 2
    cp -a "$1" "$FILES/prefix"
}

# What the site file does to steps, with any warning about it. The job has whole nodes, so that the
# result does not depend on which of their CPUs Slurm hands out.
site_placements() {
    local job='salloc --quiet -N2 --exclusive'
    placed "$job" srun -n4 --lama=spread where 2>&1 && echo
    placed "$job" srun -N1 -n2 --lama=hybrid where 2>&1 && echo
    placed "$job" srun -N1 -n2 where 2>&1
}

use_release() {
    local program
    cp "$BATS_TEST_DIRNAME/programs/ring.c" "$FILES/home"
    cp -r "$CACHE/source/tests/mpi/programs" "$FILES/home/sources"
    as_user $PREFIX/bin/lama-mpicc -D_GNU_SOURCE ring.c -o ring
    as_user LAMA_RECORD=traffic.csv srun --mpi=pmi2 -N2 -n4 ./ring >"$RESULTS/ring"
    as_user srun --mpi=pmi2 -N2 -n2 lama-vrun --ranks 4 ./ring halfway </dev/null
    # The release's own tests save every kind of state that a checkpoint can hold.
    for program in "${STATEFUL_PROGRAMS[@]}"; do
        as_user mkdir "$program"
        as_user $PREFIX/bin/lama-mpicc -D_GNU_SOURCE sources/{"$program",harness}.c -o "$program/run"
        as_user env -C "$program" SAVE=yes srun --mpi=pmi2 -N2 -n3 lama-vrun --ranks 5 ./run </dev/null >"$RESULTS/$program"
    done
    site_placements >"$RESULTS/placements"
    as_user srun --help >"$RESULTS/srun-help"
}

setup_file() {
    local commit
    commit=$(release_commit) || return 0
    export CACHE=$BUILD/release/$commit RESULTS=$BATS_FILE_TMPDIR/results
    export OLD=$CACHE/installed$PREFIX NEW=$BATS_FILE_TMPDIR/installed/usr/local
    build_release
    make --silent -C "$BUILD" install DESTDIR="$BATS_FILE_TMPDIR/installed" >/dev/null 2>&1
    mkdir "$RESULTS"
    { cat "$CACHE/source/contrib/site/lama.conf" && printf '[default]  # the last section\nmap = socket\nbind = 1h\n'; } >"$SITE"
    "$OLD/bin/lama" check "$SITE"

    start_with "$OLD"
    use_release
    cp -a "$FILES/home" "$BATS_FILE_TMPDIR/home"
    cluster_stop
    start_with "$NEW"
    cp -a "$BATS_FILE_TMPDIR/home/." "$FILES/home"
}

# The skip is here because bats 1.8 takes one in setup_file for a failure.
setup() {
    local reason="there is no git history with the release's commit $RELEASE"
    release_commit >/dev/null && return
    [[ ${CI-} ]] || skip "$reason"
    fail "$reason"
}

# still_there FEWEST OLD-LINES NEW-LINES: a later release may add lines, and may lose none.
still_there() {
    (($(wc -l <<<"$2") >= $1)) || fail "the release gave under $1 lines:" "$2" || return
    equal "$(comm -23 <(sort -u <<<"$2") <(sort -u <<<"$3"))" ''
}

# same_json FEWEST LAMA-ARGUMENT...: each key that the release prints has the same value now.
same_json() {
    local old new values='tostream | select(length == 2)'
    old=$("$OLD/bin/lama" "${@:2}" --format json)
    new=$("$NEW/bin/lama" "${@:2}" --format json)
    still_there "$1" "$(jq -c "$values" <<<"$old")" "$(jq -c "$values" <<<"$new")"
}

@test "the release's site file opens whole: its presets and its default place as they did" {
    run -0 "$NEW/bin/lama" check "$SITE"
    equal "$(site_placements)" "$(<"$RESULTS/placements")"
    equal "$(<"$RESULTS/placements")" 'n1:0 n2:0 n1:4 n2:4
n1:0-3 n1:4-7
n1:0 n1:4'
}

@test "the release's traffic file opens whole, with the same analysis" {
    local file=$FILES/home/traffic.csv
    run -0 --separate-stderr "$NEW/bin/lama" traffic "$file" --format json
    equal "${stderr-}" ''
    equal "$(jq -c '[.ranks, .pairs, .bytes, .seconds > 0, .collective_bytes > 0]' <<<"$output")" \
        "[4,4,$((4 * 8 * 50000 * 8)),true,true]"
    same_json 20 traffic "$file"
    same_json 20 traffic "$file" --collectives --nodes 2 --node 'core:2 pu:1' --map node
}

@test "the release's checkpoint resumes halfway, in another number of processes, with the right answer" {
    equal "$(as_user srun --mpi=pmi2 -N2 -n3 lama-vrun --restart halfway ./ring </dev/null 2>&1)" \
        "$(printf 'step %s\n' 5 6 7 && echo "$TOTAL")"
    cmp "$FILES/bin/lama-vrun" "$NEW/bin/lama-vrun"
}

@test "the release's checkpoints of memory, files, MPI objects and pending messages resume" {
    local program number count
    for program in "${STATEFUL_PROGRAMS[@]}"; do
        count=$(grep -c '^passed' "$RESULTS/$program")
        ((count >= 8))
        for ((number = 1; number <= count; number++)); do
            equal "$(as_user env -C "$program" srun --mpi=pmi2 -N2 -n2 lama-vrun --restart "saved/$number" ./run </dev/null)" \
                "$(tail -n "+$number" "$RESULTS/$program")"
        done
    done
}

@test "a program that was linked to the release's library loads the new one, and prints the same" {
    local launcher library=$PREFIX/lib/lama/libmpi.so.12
    for launcher in pmi2 pmix; do
        run -0 as_user srun --mpi=$launcher -N2 -n4 ./ring
        equal "$output" "$(<"$RESULTS/ring")"
        equal "${lines[*]: -2}" "$TOTAL library $library"
    done
    as_user cat $library | cmp - "$NEW/lib/lama/libmpi.so.12"
    run -1 cmp --silent {"$OLD","$NEW"}/lib/lama/libmpi.so.12
}

@test "every symbol that the release's library exports is still exported" {
    exports() { nm --dynamic --defined-only --format=just-symbols "$1/lib/lama/libmpi.so.12"; }
    still_there 600 "$(exports "$OLD")" "$(exports "$NEW")"
}

@test "the release's commands, headers and libraries are still installed under their names" {
    files() { (cd "$1" && find bin include lib -not -type d -not -name '*.so.*.*'); }
    still_there 15 "$(files "$OLD")" "$(files "$NEW")"
}

@test "every option of the release's commands, and of its srun, is still there" {
    local command
    options() { "$@" --help | grep -oP '^ +\K--?[a-z][-a-z]*'; }
    for command in plan exec traffic explore check; do
        still_there 3 "$(options "$OLD/bin/lama" $command)" "$(options "$NEW/bin/lama" $command)"
    done
    still_there 6 "$(options "$OLD/bin/lama-vrun")" "$(options "$NEW/bin/lama-vrun")"
    still_there 15 "$(grep -o -- '--lama[-a-z]*' "$RESULTS/srun-help")" "$(as_user srun --help | grep -o -- '--lama[-a-z]*')"
}

@test "lama plan prints the release's JSON keys, with the same values" {
    same_json 20 plan -n 8 --nodes 2 --node "$SHAPE" --map nbsch --mppr 1:c
    same_json 9 plan -n 2 --hosts a,b --node "$SHAPE" --map socket --bind 2c --smt 1 --membind local --omp
}
