load ../common

setup_file() {
    export DEB_BUILD_OPTIONS=nocheck PACKAGES=$BATS_FILE_TMPDIR/packages
    RELEASE=$("$ROOT/contrib/packaging/slurm-release")
    export RELEASE
}

@test "the Debian packages install disabled, run a job once enabled, and go without harm" {
    need dpkg-buildpackage dh
    run -0 "$ROOT/contrib/packaging/build" deb "$PACKAGES"
    contains "$(dpkg-deb --field "$PACKAGES"/lama-slurm_*.deb Depends)" "(>= $RELEASE)" "(<< $RELEASE.999)"
    lacks "$(dpkg-deb --field "$PACKAGES"/lama_*.deb Depends)" slurm

    run -0 unshare --mount "$BATS_TEST_DIRNAME/try-debs" "$PACKAGES" "$BATS_TEST_TMPDIR"
    equal "$(grep '^=' <<<"$output")" '= installed: 0 options, and a plain job runs
= enabled: 0 n1 0-1,1 n2 0-1
= check: 0 faults
= removed: 0 options, and a plain job runs
= purged: no file is left'
}

# bats test_tags=slow
@test "the RPM spec builds, tied to Slurm's release" {
    need rpmbuild
    run -0 "$ROOT/contrib/packaging/build" rpm "$PACKAGES"
    contains "$(rpm --query --package --list "$PACKAGES"/lama-[0-9]*.rpm)" /usr/bin/lama lama.1
    contains "$(rpm --query --package --list "$PACKAGES"/lama-slurm-[0-9]*.rpm)" /slurm/spank_lama.so
    contains "$(rpm --query --package --requires "$PACKAGES"/lama-slurm-[0-9]*.rpm)" "slurm >= $RELEASE"
}
