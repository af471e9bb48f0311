load ../common

# What bash offers at the end of a line.
offers() {
    COMP_LINE=$1 bash -c '
        source /usr/share/bash-completion/bash_completion
        source "$0"
        read -ra COMP_WORDS <<<"${COMP_LINE//=/ = }"
        [[ $COMP_LINE != *" " ]] || COMP_WORDS+=("")
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) COMP_POINT=${#COMP_LINE}
        _lama lama
        echo "${COMPREPLY[*]}"' "$ROOT/contrib/completion/lama"
}

@test "bash completes commands, options and values" {
    equal "$(offers 'lama p')" plan
    equal "$(offers 'lama plan --m')" '--map --mppr --membind --mpi'
    equal "$(offers 'lama plan --map n')" 'numa node'
    equal "$(offers 'lama plan --order=s')" sequential
    equal "$(offers 'lama check --p')" --plugin
    equal "$(offers 'lama translate --launcher o')" 'openmpi openmpi-5'
}

@test "every value that bash offers is accepted" {
    "$ROOT/contrib/describe-node" '[numa] l3:1 l2:1 l1d:1 pu:1' NUMANode:0=hbm Machine:0={gpu:0{1,3}:amd,nic:02:eth0,nic:04:eth1} \
        >"$BATS_TEST_TMPDIR/node.xml"
    for option in map bind order cpus membind gpu nic format; do
        [[ $(offers "lama plan --$option ") ]]
        for value in $(offers "lama plan --$option "); do
            lama plan --node "$BATS_TEST_TMPDIR/node.xml" "--$option=$value" >/dev/null
        done
    done
}
