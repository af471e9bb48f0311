# `lama check FILE`. The checks of an installation are in tests/cluster.
load ../common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "the example site file is valid" {
    run -0 lama check "$ROOT/contrib/site/lama.conf"
    contains "$output" 'is valid, with 3 presets and 0 defaults'
}

@test "a site file reads alike however it was saved" {
    printf 'version = 1\n[preset a]\nmap = core\n[default]\nreport\n' >plain
    sed 's/$/\r/' plain >crlf
    tr '\n' '\r' <plain >cr
    { printf '\xef\xbb\xbf' && cat plain; } >bom
    iconv -t UTF-16 crlf >utf16
    sed 's/^/ \t/; s/$/  # note\n/' plain >padded
    head -c -1 plain >unended
    for file in *; do
        run -0 lama check "$file"
        contains "$output" 'with 1 preset and 1 default'
    done
}

@test "a fault is named with its file and line" {
    printf '[preset a]\n\nbind = 2n\n' >lama.conf
    run -2 lama check lama.conf
    contains "$output" 'lama.conf, line 3: bind=2n: a rank cannot be bound to more than one node'
    run -2 lama check missing
    contains "$output" 'cannot read missing'
    run -2 lama check /dev/zero
    contains "$output" 'limit of 1 MiB'
}
