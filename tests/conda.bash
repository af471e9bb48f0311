# shellcheck shell=bash
# Programs from conda-forge, for tests. Load common.bash first.

# conda_has FOLDER SPEC...: whether that environment has packages of these names.
conda_has() {
    local spec
    for spec in "${@:2}"; do
        compgen -G "$1/conda-meta/${spec%%[=<>]*}-[0-9]*.json" >/dev/null || return
    done
}

# conda_environment SPEC...: sets CONDA to an environment with these packages, which every user can
# read. It is the one that LAMA_CONDA names, if that has them all. Otherwise it is made once, and
# kept for later runs. Tests must not change it.
conda_environment() {
    local store=/var/tmp/lama-conda-$EUID log
    export CONDA=${LAMA_CONDA-}
    [[ $CONDA ]] && conda_has "$CONDA" "$@" && return

    CONDA=$store/$(printf '%s\n' "$@" | sort | sha256sum | cut -c1-12)
    [[ -d $store ]] || mkdir -m 755 "$store"
    [[ -O $store && ! -L $store ]] || fail "$store is another user's. Remove it" || return
    [[ ! -e $CONDA.complete ]] || return 0
    need micromamba || return
    log=$(
        exec 9>"$store/lock" 2>&1
        flock 9
        [[ ! -e $CONDA.complete ]] || exit 0
        umask 022
        rm -rf "$CONDA"
        micromamba create --yes --quiet --prefix "$CONDA" --override-channels --channel conda-forge "$@" &&
            touch "$CONDA.complete"
    ) || fail "micromamba cannot install $*:" "$log"
}
