# shellcheck disable=SC2154 # bats sets $stderr
load cli

NODE='pack:2 [numa] core:8 pu:2'

@test "text has a line per rank, with its node, in Open MPI's shape" {
    run -0 lama plan -n 3 --nodes 2 --node "$NODE" --map socket
    equal "$output" '[node0] MCW rank 0 bound to socket 0[core 0[hwt 0-1]]: [BB/../../../../../../..][../../../../../../../..]
[node0] MCW rank 1 bound to socket 1[core 8[hwt 0-1]]: [../../../../../../../..][BB/../../../../../../..]
[node1] MCW rank 2 bound to socket 0[core 0[hwt 0-1]]: [BB/../../../../../../..][../../../../../../../..]'
}

@test "JSON has the promised keys, and mems only when asked for" {
    run -0 lama plan -n 2 --node "$NODE" --map socket --format=json
    equal "$(jq -c .ranks <<<"$output")" '[{"rank":0,"node":0,"cpus":"0-1"},{"rank":1,"node":0,"cpus":"16-17"}]'
    run -0 lama plan -n 2 --node "$NODE" --map socket --format=json --membind local
    equal "$(jq -c '[.ranks[].mems]' <<<"$output")" '["0","1"]'
}

@test "by default it plans for this machine, a rank per core" {
    need hwloc-calc
    equal "$(lama plan | wc -l)" "$(hwloc-calc --number-of core all)"
    equal "$(cpus -n 1 --bind hwthread)" "$(hwloc-calc --physical-output --intersect pu pu:0)"
}

@test "--allowed belongs to the node before it" {
    equal "$(cpus --node pu:4 --allowed 2-3 --node pu:4 --node pu:4 --allowed 1)" '2 3 0 1 2 3 1'
    equal "$(cpus --node pu:4 --allowed 2-9 --nodes 2)" '2 3 2 3'
    refused 2 'Put it after one' --allowed 1 --node pu:4
}

@test "an XML file reads alike however it was saved" {
    need lstopo-no-graphics
    cd "$BATS_TEST_TMPDIR"
    lstopo-no-graphics --input 'pack:2 core:2 pu:2(indexes=2*4:1*2)' --of xml plain.xml
    sed 's/$/\r/' plain.xml >crlf.xml
    { printf '\xef\xbb\xbf' && cat plain.xml; } >bom.xml
    { printf '\n\n' && cat plain.xml; } >'blank lines'
    iconv -t UTF-16 plain.xml >utf16.xml
    for file in *; do
        equal "$file $(cpus --node "$file" --map socket)" "$file 0,4 2,6 1,5 3,7"
        equal "$file $(HWLOC_LIBXML=0 cpus --node "$file" -n 1)" "$file 0,4"
    done
    equal "$(cpus --node /dev/stdin -n 1 <plain.xml)" 0,4
}

@test "a token that does nothing is pointed out" {
    run -0 --separate-stderr lama plan -n 1 --node "$NODE" --map sNnch
    contains "$stderr" 'the token s does nothing' 'NUMA domain (N)'
    equal "${#lines[@]}" 1
    run -0 --separate-stderr lama plan -n 1 --node "$NODE" --map sNnch --format json
    contains "$(jq -r '.notes[]' <<<"$output")" 'the token s does nothing'
    run -0 --separate-stderr lama plan -n 1 --node "$NODE" --map nbsch
    equal "$stderr" ''
}

@test "a request that does not fit says how many ranks would, and why" {
    refused 1 '40 ranks do not fit: --mppr=1:c allows 32 (16 on each of 2 nodes)' \
        -n 40 --nodes 2 --node "$NODE" --mppr 1:c
    refused 1 '--bind=3c leaves room for 1 (1 on node0, 0 on node1)' -n 2 --node pu:5 --node pu:2 --bind 3c
    refused 1 'needs 17 cores, and no node offers more than 16' --node "$NODE" --bind 17c --oversubscribe
    refused 1 'needs an L3 cache' --node "$NODE" --bind L3
    refused 1 '--cpus names none' --node "$NODE" --cpus 99
}

@test "a malformed command names the option" {
    refused 2 '--map=csn: the token h' --map csn
    refused 2 '-n 0: give a number' -n 0
    refused 2 '--nodes=two' --nodes two
    refused 2 '--nodes=3 copies a single node' --nodes 3 --node pu:1 --node pu:2
    refused 2 '--format=xml' --format xml
    refused 2 '--mapp is unknown' --mapp core
    refused 2 '-x is unknown' -x
    refused 2 '--bind needs a value' --bind
    refused 2 'takes no value' --oversubscribe=1
    refused 2 "'core:8' is not an option" --node pack:2 core:8
    refused 2 '--allowed=1-' --node pu:2 --allowed 1-
    run -2 lama
    run -2 lama plot
    contains "$output" "no command 'plot'"
}

@test "a node that cannot be read is named" {
    cd "$BATS_TEST_TMPDIR"
    echo '<topology' >broken.xml
    refused 2 'neither a file nor an hwloc synthetic string' --node 'pack:2 kore:2'
    refused 2 'No such file' --node missing.xml
    refused 2 'Is a directory' --node .
    refused 2 'cannot read this file' --node broken.xml
}

@test "a description on which hwloc crashes, or that names a CPU twice, is refused" {
    cd "$BATS_TEST_TMPDIR"
    lstopo-no-graphics --input 'pack:1 [numa] core:2 pu:1' --of xml good.xml
    sed 's/ complete_cpuset="[^"]*"//' good.xml >incomplete.xml
    sed 's/type="PU" os_index="1"/type="PU" os_index="0"/' good.xml >twice.xml
    refused 2 '--node=memcache' --node 'memcache:2 pu:2'
    refused 2 '--node=incomplete.xml' --node incomplete.xml
    refused 2 'same OS number' --node twice.xml
}

@test "input beyond the limits is refused at once" {
    refused 2 'limit of 16777216' -n 16777217
    refused 2 'limit of 1048576' --nodes 99999999999999999999
    refused 2 'limited to 16777216 ranks' --nodes 1048576 --node pu:17
    refused 2 '16384 hardware threads' --node 'pack:999 core:999 pu:999'
    HWLOC_SYNTHETIC='999 999 999' refused 2 'HWLOC_SYNTHETIC: a node must'
    refused 2 'limit of 32 MiB' --node /dev/zero
    refused 2 'limit of 4096 characters' --mppr "$(printf '%5000s' 1:c)"
}

@test "users' text cannot forge a line or drive the terminal" {
    refused 2 '--map=a\x0alama: b\x1b[2J%n' --map $'a\nlama: b\e[2J%n'
}

@test "output that cannot be written is an error" {
    run -1 bash -c 'lama plan >/dev/full'
    contains "$output" 'No space left'
}

@test "a million ranks take less than 100 MB" {
    need /usr/bin/time
    /usr/bin/time -o "$BATS_TEST_TMPDIR/peak" -f %M lama plan -n 1048576 --nodes 8192 \
        --node 'pack:2 core:64 pu:2' --map socket --order sequential --format json |
        tail -n 2 >"$BATS_TEST_TMPDIR/end"
    contains "$(<"$BATS_TEST_TMPDIR/end")" '{"rank": 1048575, "node": 8191, "cpus": "254-255"}'
    (($(<"$BATS_TEST_TMPDIR/peak") < 100000))
}

@test "cores that short caches pass on never leave less room within a limit" {
    equal "$(cpus --node 'pack:2 l3:2 core:8 pu:1' --allowed 6-15,22-31 --map l3cache --bind 4c --mppr 2:s -n 4)" '6-9 24-27 10-13 28-31'
}

@test "a level of thousands of objects is the node that it describes" {
    equal "$(cpus --node 'core:8192 pu:2' --map core --bind core | md5sum)" "$(seq 0 16383 | paste -d- - - | paste -sd ' ' | md5sum)"
    equal "$(cpus --node 'pack:2 [numa] core:600 pu:2(indexes=core:pack)' --map socket --bind core -n 4)" '0,1200 600,1800 1,1201 601,1801'
    equal "$(ranks_have mems --node 'pack:2 [numa] core:600 pu:1' --map socket --membind local -n 2)" '0 1'
    refused 2 'prime factors are at most 256' --node 'core:8191 pu:2'
    refused 2 "Name the level's type" --node '8192 2'
    refused 2 'from 1 to 16384 hardware threads' --node 'core:8193 pu:2'
}
