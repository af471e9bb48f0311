load ../common

setup_file() {
    export DEB_BUILD_OPTIONS=nocheck
    RELEASE=$("$ROOT/contrib/packaging/slurm-release")
    export RELEASE
}

setup() {
    PACKAGES=$BATS_TEST_TMPDIR/packages
}

try_debian_packages() {
    need dpkg-buildpackage dh
    run -0 "$ROOT/contrib/packaging/build" deb "$PACKAGES"
    contains "$(dpkg-deb --field "$PACKAGES"/lama-slurm_*.deb Depends)" "(>= $RELEASE)" "(<< $RELEASE.999)"
    lacks "$(dpkg-deb --field "$PACKAGES"/lama_*.deb Depends)" slurm

    mkdir "$BATS_TEST_TMPDIR/overlay"
    run -0 unshare --mount "$BATS_TEST_DIRNAME/try-debs" "$PACKAGES" "$BATS_TEST_TMPDIR/overlay"
    equal "$(grep '^=' <<<"$output")" '= installed: 0 options, and a plain job runs
= enabled: 0 n1 0-1,1 n2 0-1
= check: 0 faults
= removed: 0 options, and a plain job runs
= purged: no file is left'
}

# Optimising takes most of the time of a build. dpkg-buildflags reads noopt, and configure CFLAGS.
@test "the Debian packages install disabled, run a job once enabled, and go without harm" {
    CFLAGS=-O0 DEB_BUILD_OPTIONS='nocheck noopt' try_debian_packages
}

# bats test_tags=slow
@test "so do they with Debian's own optimisation and hardening" {
    try_debian_packages
}

# bats test_tags=slow
@test "the RPM spec builds, tied to Slurm's release" {
    need rpmbuild
    run -0 "$ROOT/contrib/packaging/build" rpm "$PACKAGES"
    contains "$(rpm --query --package --list "$PACKAGES"/lama-[0-9]*.rpm)" /usr/bin/lama lama.1
    contains "$(rpm --query --package --list "$PACKAGES"/lama-slurm-[0-9]*.rpm)" /slurm/spank_lama.so
    contains "$(rpm --query --package --requires "$PACKAGES"/lama-slurm-[0-9]*.rpm)" "slurm >= $RELEASE"
}
