load ../common

setup_file() {
    export DEB_BUILD_OPTIONS=nocheck
    RELEASE=$("$ROOT/contrib/packaging/slurm-release")
    export RELEASE
}

setup() {
    PACKAGES=$BATS_TEST_TMPDIR/packages
}

has_the_files_of_mpi() {
    contains "$1" /lama/lib{lama-audit.so,mpi_abi.so.1,mpi{,ch}{,fort,cxx}.so.12} /include/lama/{mpi.h,abi/mpi.h,mpif.h,mpi.mod,mpi_f08.mod} \
        /usr/bin/lama-{mpi{cc,cxx,fort,exec},vrun} /lama/bin/mpi{cc,cxx,fort,exec} /pkgconfig/lama-mpi{,-abi,-fort}.pc /modulefiles/lama-mpi/
}

try_debian_packages() {
    need dpkg-buildpackage dh
    run -0 "$ROOT/contrib/packaging/build" deb "$PACKAGES"
    contains "$(dpkg-deb --field "$PACKAGES"/lama-slurm_*.deb Depends)" "(>= $RELEASE)" "(<< $RELEASE.999)"
    lacks "$(dpkg-deb --field "$PACKAGES"/lama_*.deb Depends)" slurm
    has_the_files_of_mpi "$(dpkg-deb --contents "$PACKAGES"/lama-mpi_*.deb)"
    contains "$(dpkg-deb --field "$PACKAGES"/lama-mpi_*.deb Depends)" 'lama (=' libucx0 libhwloc libpmix
    lacks "$(dpkg-deb --field "$PACKAGES"/lama-mpi_*.deb Depends)" mpich

    mkdir "$BATS_TEST_TMPDIR/overlay"
    run -0 unshare --mount "$BATS_TEST_DIRNAME/try-debs" "$PACKAGES" "$BATS_TEST_TMPDIR/overlay"
    equal "$(grep '^=' <<<"$output")" '= installed: 0 options, and a plain job runs
= enabled: 0 n1 0-1,1 n2 0-1
= drop-in: LAMA 3
= wrappers: 2 messages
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
    has_the_files_of_mpi "$(rpm --query --package --list "$PACKAGES"/lama-mpi-[0-9]*.rpm)"
    contains "$(rpm --query --package --requires "$PACKAGES"/lama-mpi-[0-9]*.rpm)" $'\nucx' libhwloc libpmix
    lacks "$(rpm --query --package --requires --provides "$PACKAGES"/lama-mpi-[0-9]*.rpm)" libmpi
}
