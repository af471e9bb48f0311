# lama traffic: its measures, and the files that it reads.
# shellcheck disable=SC2154 # bats sets $stderr
load cli

export COMMAND=traffic
PATTERNS=$BATS_TEST_DIRNAME/patterns
TABLE=$'src,dst,bytes\n0,1,1200000\n1,2,500\n2,0,70\n0,2,30\n'
MATRIX=$'0,1200000,30\n0,0,500\n70,0,0\n'

# measure FILTER ARGUMENT...
measure() {
    lama traffic --format json "${@:2}" | jq -c "def percent: . * 1000 | round / 10; $1"
}

# Of the sample, from standard input.
reads_right() {
    cat >saved
    equal "$(measure '[.ranks, .pairs, .bytes, .off_node["2"] * .bytes | round]' saved)" '[3,4,1200600,600]'
}

@test "rank locality is that of the published table" {
    locality() { "$PATTERNS" "$@" | measure '[.locality[] | percent]' -; }
    equal "$(locality lulesh 4)" '[6.4,23.7,100]'
    equal "$(locality lulesh 8)" '[1.6,12.7,100]'
    equal "$(locality halo 27 6 6 6)" '[2.8,16.8,100]'
    equal "$(locality halo 27 12 12 12)" '[0.7,8.4,100]'
    equal "$(locality halo 7 14 12 1)" '[7.2,100,22]'
    equal "$("$PATTERNS" halo 7 4 32 1 | measure '[.locality["2d"] < 1, .locality.own]' --fold 32x4 -)" '[true,1]'
}

@test "selectivity and peers are LULESH's published ones" {
    for case in 2:3,7 3:4,26 4:4.5,26 8:5.25,26; do
        equal "$("$PATTERNS" lulesh "${case%:*}" | measure '[.selectivity.mean, .peers.max]' -)" "[${case#*:}]"
    done
}

@test "the share that leaves the node falls as the node grows" {
    equal "$("$PATTERNS" halo 7 5 1 1 | measure '.off_node' -)" '{"1":1,"2":0.5,"4":0.25,"8":0}'
}

@test "hops and utilisation on each network, worked out by hand" {
    # Three packets to rank 1; and two messages of two packets each to rank 63.
    printf 'src,dst,bytes,messages\n0,1,9000,1\n0,63,10000,2\n' >two
    network() { measure ".networks.$1 | [.shape, .links, .packet_hops]" two "${@:2}"; }
    equal "$(network torus)" '["4x4x4",192,15]'
    equal "$(network torus --torus 2x32)" '["2x32",128,11]'
    equal "$(network fat_tree)" '["radix 48, 2 stages",128,22]'
    equal "$(network fat_tree --radix 64 --packet 1000)" '["radix 64, 1 stage",64,38]'
    # Rank 63 is on the last router of group 7, whose first one links to the last of group 0.
    equal "$(network dragonfly)" '["a=4 h=2 p=2",140,26]'
    equal "$(measure '.networks.torus | [.average_hops * 7, .utilisation * 192 * 4] | map(round)' two --seconds 2e-6 --bandwidth 2)" '[15,39]'
    equal "$(measure .networks.torus.utilisation two)" null
    refused 1 '--torus=2x2 has 4 nodes, and the job needs 64' two --torus 2x2
    refused 2 'give a number above 0' two --bandwidth 12GB
}

@test "a placement shows what crosses each boundary" {
    "$PATTERNS" halo 7 17 1 1 >chain
    crossing() { measure '.crossing | map_values(. * 16)' chain --nodes 2 --node 'pack:2 [numa] l3:2 core:2 pu:2' "$@"; }
    equal "$(crossing --map hwthread)" '{"node":1,"socket":2,"numa":2,"l3cache":4,"core":8}'
    equal "$(crossing --map node)" '{"node":16,"socket":16,"numa":16,"l3cache":16,"core":16}'
    equal "$(crossing --map hwthread --bind socket)" '{"node":1,"socket":2,"numa":2,"l3cache":16,"core":16}'
}

@test "a table reads alike however it was saved" {
    reads_right <<<"$TABLE"
    tail -n +2 <<<"$TABLE" | reads_right
    for separator in ';' $'\t' ' ' ' , '; do reads_right <<<"${TABLE//,/$separator}"; done
    printf '\xef\xbb\xbf%s' "${TABLE//$'\n'/$'\r\n'}" | reads_right
    iconv -t UTF-16 <<<"$TABLE" | reads_right
    gzip <<<"$TABLE" | reads_right
    printf 'sep=;\nRun 3 of 2026;;\n\n;;\n%s;;\n' "$(sed 's/,/;/g; s/$/;\n;;/' <<<"$TABLE")" | reads_right
    sed 's/[^,]\+/"&"/g; s/1200000/1,200,000/' <<<"$TABLE" | reads_right
    sed 's/,/;/g; s/1200000/1.200.000/; s/500/5,0E+02/; s/70/70,0/' <<<"$TABLE" | reads_right
    for title in 'LULESH 2024-05-01 12:30' 'Bytes per pair' 'src_rank,dst_rank,total_bytes' 'i,j,weight'; do
        tail -n +2 <<<"$TABLE" | cat <(echo "$title") - | reads_right
    done
    printf 'Start 2024-05-01 12:30\nEnd 01/05/2024 12:45\n%s' "$TABLE" | reads_right
    printf 'Note,Bytes,Receiver,Sender\n"a, b",1200000,1,0\n,500,2,1\n,70,0,2\n,10,2,0\n,20,2,0\n,9,1,1\n' | reads_right
}

@test "a matrix reads alike however it was saved" {
    reads_right <<<"$MATRIX"
    printf '\xef\xbb\xbfBytes sent;;\r\n\r\n%s' "${MATRIX//,/;}" | reads_right
    printf ',1200000,30\n,,500\n70,,\n' | reads_right
    printf ',0,1,2\n%s' "$(nl -v0 -w1 -s, <<<"${MATRIX%$'\n'}")" | reads_right
    printf '0,1,2\n%s' "$MATRIX" | reads_right
    printf ',0.0,1.0,2.0\n%s' "$(nl -v0 -w1 -s.0E+00, <<<"${MATRIX%$'\n'}")" | reads_right
    equal "$(printf '0,9,1,1,\n1,0,1,1,\n1,1,0,1,\n1,1,1,0,\n1,1,1,1,\n' | measure '[.ranks, .bytes]' -)" '[5,24]'
    printf 'a b c\n%s' "${MATRIX//,/   }" | reads_right
}

@test "a matrix's rows and columns may each be numbered, from 0 or 1, and its zeros may be blank" {
    local size first top left blank
    # Rank r sends 1000 r + c + 100 to each rank c before it, so the last column is all zeros.
    for size in 2 3 4 6; do for first in 0 1; do for top in '' plain corner; do for left in 0 1; do for blank in 0 ''; do
        [[ $top$left != corner0 ]] || continue
        awk -v n=$size -v first=$first -v top="$top" -v left=$left -v blank="$blank" 'BEGIN {
            for (c = 0; c < n && top; c++) printf "%s%d%s", top == "corner" && !c ? "," : "", first + c, c < n - 1 ? "," : "\n"
            for (r = 0; r < n; r++) {
                if (left) printf "%d,", first + r
                for (c = 0; c < n; c++) printf "%s%s", c < r ? 1000 * r + c + 100 : c == r ? 0 : blank, c < n - 1 ? "," : "\n"
            }
        }' >matrix
        equal "$(cat matrix && measure '[.ranks, .pairs, .bytes]' matrix)" \
            "$(cat matrix && jq -nc "[range($size) as \$r | range(\$r) | 1000 * \$r + . + 100] | [$size, length, add]")"
    done; done; done; done; done
}

@test "Open MPI's files are read, with its collectives apart and counted once" {
    mkdir run
    printf '# POINT TO POINT\nE\t0\t1\t1200000 bytes\t3 msgs sent\t1,0,2\nE\t0\t2\t30 bytes\t1 msgs sent\nI\t0\t1\t8 bytes\t1 msgs sent
# OSC\n# COLLECTIVES\nC\t0\t1\t8 bytes\t1 msgs sent\nD\tMPI_COMM_WORLD\tprocs: 0,1,2\nO2A\t0\t0 bytes\t0 msgs sent\n' >run/a.0.prof
    printf '# POINT TO POINT\nE\t1\t2\t500 bytes\t1 msgs sent\n' >run/a.1.prof
    printf '# POINT TO POINT\nE\t2\t0\t70 bytes\t1 msgs sent\n' >run/a.2.prof
    cat run/* | reads_right
    sed 's/\t/;/g; s/$/;;\r/' run/* | reads_right
    cat run/* | tr '\t' ' ' | sed 's/ [0-9]*,.*//' | reads_right
    equal "$(measure '[.bytes, .collective_bytes]' run/*)" '[1200600,8]'
    equal "$(measure .bytes run --collectives)" 1200608
}

@test "a recording of version 1 is read, with its silent ranks and its time" {
    printf '# lama-traffic version=1 ranks=5 seconds=2.500000\nsrc,dst,bytes,messages\n0,1,10,1\n#collective,0,*,7,1\n#collective,1,0,4,1\n' >own
    equal "$(measure '[.ranks, .seconds, .bytes, .collective_bytes]' own)" '[5,2.5,10,11]'
    equal "$(sed 's/,/;/g; 1s/.*/"&";;;/' own | measure '[.ranks, .seconds, .bytes]' - --collectives)" '[5,2.5,14]'
    sed -i /^0,1/d own
    refused 1 'except in collectives. Add --collectives' own
    COMMAND=plan refused 1 'own has bytes only in collectives' --node pu:5 --traffic own
    sed -i /^#collective,1/d own
    refused 1 'whose messages the recorder could not see' own --collectives
    sed -i s/version=1/version=3/ own
    refused 2 'line 1: this release reads version 1 or 2' own
}

@test "a recording that was cut short is refused, wherever the cut is" {
    local head='# lama-traffic version=2 ranks=3 seconds=1.000000'
    printf '%s\n%s# lama-traffic end\n' "$head" "$TABLE" >whole
    reads_right <whole
    sed 's/,/;/g; s/^#.*/"&"/; s/$/;;\r/' whole | reads_right
    for ((length = ${#head}; length < $(wc -c <whole) - 1; length++)); do
        head -c $length whole >part
        run -2 lama traffic part
        contains "$output" 'the recording was cut short'
    done
    head -n 4 whole >part
    COMMAND=plan refused 2 'part, line 4: the recording was cut short' --node pu:3 --traffic part
    equal "$(cat whole whole | measure .bytes -)" 2401200
    cat part whole >joined
    refused 2 'cut short' joined
    echo '# lama-traffic end' >>part
    equal "$(measure .bytes part)" 1200500
}

@test "a column's name that is not known is refused, and --columns says what it holds" {
    local rows=$'0,1,5,1500\n1,0,2,700'
    for header in src,dst,calls,total '# src,dst,calls,total' a,b,c,d i,j,calls,weight; do
        for separator in ',' ';' $'\t'; do
            tr , "$separator" <<<"$header"$'\n'"$rows" >table
            refused 2 'table, line 1: it is not clear from these names' table
            equal "$(measure '[.bytes, .networks.torus.packet_hops]' table --columns src,dst,messages,bytes)" '[2200,7]'
        done
    done
    for header in 'src dst calls total' '# src dst calls total'; do
        tr , ' ' <<<"$header"$'\n'"$rows" >table
        refused 2 "'src', 'dst', 'calls', 'total'. Change them in the file to src, dst, bytes" table
        contains "$stderr" --columns=
    done
    COMMAND=plan refused 2 'Change them in the file' --node pu:2 --traffic table
    equal "$(measure .bytes table --columns dst,src,-,KiB)" $((2200 * 1024))
    printf 'src,dst,bytes,real\n%s\n' "$rows" >table
    equal "$(measure .bytes table --columns src,dst,-,bytes)" 2200
    refused 2 'name every column' table --columns src,dst,bytes
    for names in '' src,dst src,dst,KB src,dst,calls,bytes src,dst,bytes,bytes; do
        refused 2 "--columns=$names: name the table's columns in order" table --columns "$names"
    done
}

@test "a header's unit is read where it can mean only one thing" {
    # Three rows with an empty diagonal, which without the header would be a matrix.
    local rows=$'0,1,2\n1,0,3\n2,1,0'
    for case in B:5 kB:5000 KiB:5120 'size (MB):5000000' volume_mib:5242880 'Total [GiB]:5368709120'; do
        equal "$(measure .bytes - <<<"src,dst,${case%:*}"$'\n'"$rows")" "${case#*:}"
        equal "$(measure .bytes - <<<"srcRank,dstRank,${case%:*}"$'\n'"$rows")" "${case#*:}"
    done
    equal "$(printf 'MiB,to,from\n2,1,0\n' | measure .bytes -)" 2097152
    equal "$(printf 'src,dst,MB,bytes\n0,1,1,1048576\n' | measure .bytes -)" 1048576
    equal "$(printf '# src dst size (KiB)\n0 1 2\n' | measure .bytes -)" 2048
    for unit in KB kb size_KB Mb kbytes words; do
        echo "src,dst,$unit"$'\n'"$rows" >table
        refused 2 "'src', 'dst', '$unit'" table
    done
}

@test "numpy's header is read, and a column called # still is one" {
    savetxt() { tail -n +2 <<<"$TABLE" | awk -F, -v format="$1" 'NF { printf format "\n", $1, $2, $3 }'; }
    { echo '# src dst bytes' && savetxt '%.18e %.18e %.18e'; } | reads_right
    { echo '# src dst bytes' && savetxt %d,%d,%d; } | reads_right
    { echo '# src,dst,bytes' && savetxt %d,%d,%d; } | reads_right
    printf '# bytes src dst\n# of run 3\n1200000 0 1\n500 1 2\n70 2 0\n30 0 2\n' | reads_right
    { echo '# src dst bytes' && savetxt '9 %d %d %d'; } | reads_right
    { echo '# from rank to rank, over all steps' && savetxt '%d %d %d'; } | reads_right
}

@test "a Matrix Market file numbers its ranks from 1, and has a size line" {
    market() { printf '%%%%MatrixMarket matrix %s\n%% a comment\n%b' "$@"; }
    market 'coordinate integer general' '3 3 4\n1 2 1200000\n2 3 500\n3 1 70\n1 3 30\n' | reads_right
    { echo 'Run 3' && market 'coordinate real general' '3 3 4\n1 2 1.2e6\n2 3 500\n3 1 70\n1 3 30\n'; } | reads_right
    market 'array real general' '3 3\n0\n0\n70.000\n1.2e6\n0\n0\n30\n500\n0\n' | reads_right
    equal "$(market 'coordinate real symmetric' '5 5 3\n2 1 1.500\n3 3 9\n3 1 4\n' | measure '[.ranks, .pairs, .bytes]' -)" '[5,4,11]'
    equal "$(market 'array integer symmetric' '3 3\n9\n1\n2\n9\n4\n9\n' | measure '[.pairs, .bytes, .off_node["2"] * 14 | round]' -)" '[6,14,12]'
    equal "$(market 'coordinate pattern general' '2 2 1\n2 1\n' | measure '[.ranks, .bytes]' -)" '[2,1]'
    wrong() { market "$2" "$3" >bad && refused 2 "bad, line $1" bad; }
    wrong '1: this kind of Matrix Market file' 'coordinate complex general' '2 2 1\n1 2 3 4\n'
    wrong '3: the matrix has 2 rows and 3 columns' 'coordinate real general' '2 3 1\n1 2 3\n'
    wrong "4: '0' in column 1 is no index" 'coordinate real general' '2 2 1\n0 1 3\n'
    wrong "4: '3' in column 2 is no index" 'coordinate real general' '2 2 1\n1 3 3\n'
    wrong "4: '-3' in column 3" 'coordinate real general' '2 2 1\n1 2 -3\n'
    wrong '4: the file ends after 1 of its 2 entries' 'coordinate real general' '2 2 2\n1 2 3\n'
    wrong '5: the size line has 1 entries' 'coordinate real general' '2 2 1\n1 2 3\n2 1 3\n'
}

@test "a binary file without an end is refused in little memory" {
    ulimit -d 100000
    refused 2 '/dev/zero is not a text file' /dev/zero
    refused 2 'is not a text file' <(gzip </dev/zero 3>&-)
    refused 2 'is not a text file' <(printf '\xff\xfe' && cat /dev/zero 3>&-)
}

@test "a model of LULESH, in Open MPI's files, has the published measures" {
    "$PATTERNS" lulesh 3 | awk -F, 'NR > 1 {
        file = "lulesh." $1 ".prof"
        if (!seen[file]++) print "# POINT TO POINT" >file
        printf "E\t%d\t%d\t%d bytes\t100 msgs sent\n", $1, $2, $3 >file
    }'
    equal "$(measure '[.ranks, .selectivity.mean, .peers.max, .locality["3d"]]' ./*.prof)" '[27,4,26,1]'

    # A real run's files are not part of the project, and count where they are at hand.
    local folder=${LAMA_CASES:-$ROOT/../shared}/traffic/lulesh-27
    [[ ! -d $folder ]] ||
        equal "$(measure '[.ranks, .selectivity.mean, .peers.max, .locality["3d"]]' "$folder"/*.prof)" '[27,4,26,1]'
}

@test "bad input is an error with its line" {
    wrong() { printf '%b' "$2" >bad && refused 2 "bad, line $1" bad; }
    wrong "3: 'x' in column 3" 'src,dst,bytes\n\n0,1,x\n'
    wrong "1: 'x' in column 1" 'x,1,5\n0,1,5\n'
    wrong "2: '-5' in column 3" '0,1,5\r\n0,2,-5\r\n'
    wrong "2: '1.5' in column 2 is no rank" '0,1,5\n0,1.5,5\n'
    wrong "2: '99999999' in column 1 is no rank" '0,1,5\n99999999,1,5\n'
    wrong '2: column 3 is empty' '0,1,5\n0,2\n'
    wrong "2: '1.234' in column 3 may have decimals or thousands" 'src;dst;bytes\n0;1;1.234\n'
    wrong "2: '1e999'" 'src,dst,bytes\n0,1,1e999\n'
    wrong "2: '#N/A' in column 1" 'src,dst,bytes\n#N/A,1,5\n0,1,5\n'
    wrong "3: 'Total'" 'src,dst,bytes\n0,1,5\nTotal,,5\n'
    wrong '2: this row has 4 numbers, and the matrix 5 rows' '0 1 1 1 1\n1 0 1 1\n1 1 0 1 1\n1 1 1 0 1\n1 1 1 1 0\n'
    wrong "3: this row is numbered '2', where 1 is next" ',0,1,2\n0,0,5,5\n2,5,5,0\n1,5,0,5\n'
    wrong '1: this numbers 3 columns, and 2 rows follow' ',0,1,2\n0,0,5,5\n1,5,0,5\n'
    wrong '1: it is not clear from these names' 'src,dst,messages,total_bytes\n0,1,5,5000\n1,0,6,6000\n'
    wrong '1: it is not clear from these names' 'Bytes sent,Source rank,Destination rank\n500,0,1\n600,1,0\n'
    wrong "1: 'x' in column 2" '0,x,y\n0,1,5\n'
    wrong '2: this row has 5 cells, and the table 3 columns' 'src,dst,bytes\n0,1,1,234,567\n'
    wrong '2: this row has 4 cells, and the table 3 columns' '0,1,500\n1,0,2,000\n'
    wrong '3: the file is of 2 ranks' '# lama-traffic version=1 ranks=2 seconds=1\nsrc,dst,bytes\n0,2,5\n'
    wrong "2: Open MPI's monitoring has no row of the kind 'Q'" '# POINT TO POINT\nQ\t0\t1\n'
    wrong '1: there is no traffic' ''
    gzip <<<"$TABLE" | head -c 30 >cut.gz
    refused 2 'cut short' cut.gz
    refused 2 'cannot read absent' absent
    echo src,dst,bytes >empty
    refused 1 'no byte goes' empty
}

@test "the page is small, needs no other file, and shows a file's name as text" {
    local name='<script>&"a.csv'
    "$PATTERNS" halo 27 16 16 16 >"$name"
    run -0 lama traffic "$name" --format html
    lacks "$output" '<script'
    contains "$output" '<h1>Traffic of &#60;script&#62;&#38;&#34;a.csv</h1>' '4096 ranks'
    equal "$(grep -o '\(src\|href\)="[a-z]*' <<<"$output")" 'href="data'
    equal "$(count_lines "$output" '<polyline')" 5
    ((${#output} < 100000))
    grep -o 'base64,[^"]*' <<<"$output" | cut -c8- | base64 --decode >map.png
    equal "$(od -An -tu1 -j16 -N8 map.png | xargs)" '0 0 1 0 0 0 1 0'
}
