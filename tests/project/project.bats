# The project as a newcomer meets it: its build, its demo, its sandbox and its manual.
# shellcheck disable=SC2016 # variables in single quotes are for the sandbox's shell
load ../common

sandbox() {
    "$ROOT/contrib/sandbox" --build "$BUILD" ${LAMA_SLURM:+--slurm "$LAMA_SLURM"} "$@" 3>&-
}

# All that a sandbox could leave behind.
machine_state() {
    find /etc /run /dev/shm /tmp -maxdepth 2 \( -path '/tmp/*/*' -o -path '/tmp/bats-*' \) -prune -o \
        \( -path '/etc/*' -printf '%p %T@\n' -o \( -name '*slurm*' -o -name '*munge*' -o -name sandbox \) -print \) | sort
    ip -oneline link | cut -d: -f2
    ip netns list
    hostname
}

# A module is a header with its source. tsort fails on a circle.
@test "includes run one way in srun, in the engine and in the MPI library" {
    cd "$ROOT"
    run -0 tsort <(grep -roP '^#include "\K[^"]+' spank/{decide,srun} affinity/layout comm | sed -E 's/\.([chS]|cc|F90)(:|$)/ /g')
    contains "$output" affinity/layout/engine spank/decide/decide comm/core/progress comm/vrun/host
    run -1 grep -rn '#include "spank/\(srun\|node\)/' spank/decide
}

@test "no layer of the MPI library includes one above it" {
    local layer above=vrun
    cd "$ROOT/comm"
    for layer in mpi io rma coll core; do
        run -1 grep -rnE "#include \"comm/($above)/" $layer
        above+="|$layer"
    done
    for layer in datatype link boot record; do
        run -1 grep -rnP "#include \"comm/(?!$layer/)" $layer
    done
}

# A header that several files share could hide a circle from the tests above.
@test "calls run one way between the MPI library's files" {
    local source objects=()
    cd "$BUILD"
    while read -r source; do
        objects+=("${source%/*}/.libs/libmpi_la-$(basename "$source" .c).o" "${source%.?}.o")
    done < <(cd "$ROOT" && find comm -name '*.[cS]')
    run -0 tsort <(nm --print-file-name --extern-only --portability "${objects[@]}" 2>/dev/null |
        awk '$3 == "U" { uses[$1, $2]; next } { home[$2] = $1 }
            END { for (use in uses) { split(use, part, SUBSEP); if (part[2] in home) print part[1], home[part[2]] } }')
    contains "$output" libmpi_la-progress.o libmpi_la-errors.o vrun/host.o
}

# tests/packages builds from such a tarball.
@test "make dist takes every source, test and page" {
    local tarball=$BATS_TEST_TMPDIR/tarball
    make --silent -C "$BUILD" distdir distdir="$tarball"
    sources() { (cd "$1" && find affinity comm common contrib docs spank tests -type f \
        \( -name '*.[chS]' -o -name '*.cc' -o -name '*.bats' -o -name '*.bash' -o -name '*.md' -o -name demo \) | sort); }
    equal "$(sources "$tarball")" "$(sources "$ROOT")"
}

# bats test_tags=slow
@test "make distcheck passes" {
    cd "$BATS_TEST_TMPDIR"
    "$ROOT/configure" --quiet
    run -0 make --jobs="$(nproc)" distcheck DISTCHECK_CONFIGURE_FLAGS='--with-slurm --with-ucx CFLAGS=-O0'
    contains "$(tar -tf lama-*.tar.gz)" contrib/demo tests/cluster/layouts.bats
}

@test "make install gives the promised files, and the sandbox can use them" {
    local prefix=$BATS_TEST_TMPDIR/usr/local
    make --silent -C "$BUILD" install DESTDIR="$BATS_TEST_TMPDIR" >/dev/null 2>&1
    equal "$(cd "$prefix" && echo bin/* lib/slurm/* lib/lama/*record*)" \
        'bin/lama bin/lama-mpicc bin/lama-mpicxx bin/lama-mpiexec bin/lama-mpifort bin/lama-vrun lib/slurm/spank_lama.so lib/lama/liblama-record-mpich.so lib/lama/liblama-record-openmpi.so'
    equal "$(sandbox --build "$prefix" srun -n1 --lama-map=core printenv LAMA_CPUS)" 0-1
}

# bats test_tags=slow
@test "configure does without Slurm or UCX, and fails if Slurm is demanded but missing" {
    cd "$BATS_TEST_TMPDIR"
    run -0 "$ROOT/configure" --without-slurm --without-metis CFLAGS=-O0
    contains "$output" 'the Slurm plugin:  no'
    make --silent --jobs="$(nproc)" lama >/dev/null
    equal "$(./lama plan --node pu:3 | wc -l)" 3
    run -1 ./lama plan --node pu:4 --grid 2x2
    contains "$output" 'built without METIS'
    run -0 "$ROOT/configure" --without-ucx
    contains "$output" 'the Slurm plugin:  yes' 'the MPI library:   no'
    run -1 "$ROOT/configure" --with-slurm=/nowhere
    contains "$output" 'there is no /nowhere/include/slurm/spank.h'
}

# bats test_tags=slow
@test "a build without Slurm has the MPI library and no plugin" {
    cd "$BATS_TEST_TMPDIR"
    "$ROOT/configure" --quiet --without-slurm --without-metis CFLAGS=-O0
    make --silent --jobs="$(nproc)" >/dev/null
    [[ ! -e spank_lama.la && -e .libs/libmpi.so.12 ]]
}

@test "the demo places on pretend nodes and binds on real ones" {
    run -0 "$ROOT/contrib/demo" 3>&-
    contains "$output" '[n2] MCW rank 15 bound to socket 1[core 7[hwt 0-1]]' 'bound by affinity' \
        "0: Cpus_allowed_list:"$'\t'"$(lama plan -n 1 --format json | jq -r '.ranks[0].cpus')"
}

@test "the sandbox passes on input and status, runs as the given user, and has no way out" {
    run -7 sandbox --user nobody bash -c 'cd /; srun -n1 cat; srun id -un; ip route; exit 7' <<<hello
    equal "${lines[*]:0:2}" 'hello nobody'
    lacks "$output" default
}

@test "the sandbox leaves nothing behind, even when it is killed" {
    local before process
    before=$(machine_state)
    "$ROOT/contrib/sandbox" --build "$BUILD" ${LAMA_SLURM:+--slurm "$LAMA_SLURM"} \
        bash -c 'srun -N2 sh -c "readlink /proc/self/ns/pid; exec sleep 987654"' >"$BATS_TEST_TMPDIR/up" 3>&- &
    process=$!
    eventually grep -q pid "$BATS_TEST_TMPDIR/up"
    kill -KILL $process
    is_gone() { ! readlink /proc/[0-9]*/ns/pid 2>/dev/null | grep -qxFf "$BATS_TEST_TMPDIR/up"; }
    eventually is_gone
    equal "$(machine_state)" "$before"
}

@test "the sandbox names a bad argument" {
    run -2 sandbox --node 'pack:2 kore:2' true
    contains "$output" 'kore:2'
    run -2 sandbox --nodes many true
    contains "$output" '--nodes many'
}

@test "the man pages render without warnings, and name every option" {
    need man
    for page in "$ROOT"/docs/man/*; do
        equal "$(MANWIDTH=80 man --warnings --local-file "$page" 2>&1 >/dev/null)" ''
    done
    for command in plan exec translate describe doctor traffic explore check; do
        # shellcheck disable=SC2046 # a word for each option
        contains "$(sed 's/\\-/-/g' "$ROOT/docs/man/lama.1")" $(lama $command --help | grep -o '^  --[a-z]*')
    done
    # shellcheck disable=SC2046 # likewise
    contains "$(sed 's/\\-/-/g' "$ROOT/docs/man/lama-vrun.1")" $("$BUILD/lama-vrun" --help | grep -o '^  --[a-z-]*')
    for option in $(lama plan --help | sed -n '/^The request/,$s/^  --\([a-z]*\).*/\1/p'); do
        contains "$(sed 's/\\-/-/g' "$ROOT/docs/man/spank_lama.8")" "--lama-$option"
        contains "$(<"$ROOT/docs/guide.md")" "--lama-$option"
    done
}

@test "the cookbook's translations give the CPUs that it says" {
    local ours expected count=0
    while IFS='|' read -r _ _ ours expected; do
        # shellcheck disable=SC2086 # several options
        equal "$(lama plan -n 4 --node 'pack:2 [numa] core:4 pu:2' ${ours//lama-/} --format json | jq -r '[.ranks[].cpus] | join(" ")')" \
            "$expected"
        ((++count))
    done < <(translations)
    ((count >= 9))
}

@test "what the manual shows after '$ lama' is what lama prints" {
    local count=0 command expected
    cd "$BATS_TEST_TMPDIR"
    ln -s "$ROOT/contrib" .
    while IFS= read -rd '' command && IFS= read -rd '' expected; do
        equal "$(bash -c "$command" 2>&1 </dev/null)" "${expected%$'\n'}"
        ((++count))
    done < <(sed -e :more -e '/\\$/ { N; s/\\\n *//; b more; }' "$ROOT/README.md" "$ROOT"/docs/*.md |
             awk '/^\$ |^```/ { if (open) printf "%s%c", shown, 0; open = 0 }
                  open { shown = shown $0 "\n" }
                  /^\$ (lama|contrib\/describe-node|printf) / { printf "%s%c", substr($0, 3), 0; open = 1; shown = "" }')
    ((count >= 4))
    lama plan --node lumi-g.xml --allowed 1-7,9-15,17-23,25-31,33-39,41-47,49-55,57-63 --map gpu --nic 'hsi*' \
        --format svg | cmp - "$ROOT/docs/lumi-g.svg"
}
