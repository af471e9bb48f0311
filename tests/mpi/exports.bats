# No function is exported without a test.
load mpi

# The names that the test programs import. The compiler drops code that nothing calls.
list_imports() {
    local source
    for source in "$BATS_TEST_DIRNAME"/programs/*.c; do
        compile -O0 -g0 -ftoplevel-reorder -w -c "$source" -o "$(basename "$source").o" || return
    done
    nm --undefined-only --format=just-symbols ./*.o | sort -u
}

# A name with a P before it is the same function.
list_exports() {
    nm --dynamic --defined-only "$BUILD/.libs/libmpi.so.12" | awk '$2 ~ /[TW]/ && $3 !~ /^PMPI/ { print $3 }' | sort
}

@test "some test program calls each function that the library exports" {
    cd "$BATS_TEST_TMPDIR"
    list_imports >imports
    list_exports >exports
    (($(wc -l <exports) > 295))
    comm -23 exports imports >uncalled
    [[ ! -s uncalled ]] || fail "no test program calls these $(wc -l <uncalled):" "$(fmt -w 120 uncalled)"
}

@test "some test runs each test program" {
    local source
    for source in "$BATS_TEST_DIRNAME"/programs/*.c; do
        grep -qw "$(basename "$source" .c)" "$BATS_TEST_DIRNAME"/*.bats || fail "no test names $source"
    done
}
