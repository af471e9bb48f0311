# srun --lama-mpi and lama exec --mpi, under programs that were built for Debian's MPI libraries.
# shellcheck disable=SC2016 # variables in single quotes are for the sandbox's shells
load mpi

OURS=/run/sandbox/lib/lama
SYSTEM=$(pkg-config --variable=libdir ucx)
TWO_NODES='srun --mpi=pmi2 -N2 -n2'

setup_file() {
    local source=$BATS_TEST_DIRNAME/programs/which_library.c
    need mpicc.mpich mpicc.openmpi
    printf '%s\n' 'version = 1' '[preset ours]' 'mpi = yes' >"$BATS_FILE_TMPDIR/lama.conf"
    cluster_start --node 'pack:1 core:4 pu:1' --nodes 2 --site "$BATS_FILE_TMPDIR/lama.conf"
    cd "$FILES/bin" || return
    mpicc.mpich "$source" -Wl,--disable-new-dtags,-rpath,"$SYSTEM" -o for-mpich
    mpicc.openmpi "$source" -o for-open-mpi
    # shellcheck disable=SC2046 # several options
    cc "$source" $(pkg-config --cflags mpich) -l:libmpich.a -lhwloc -lucp -lucs -lm -s -o holds-mpich
}

# c_program NAME TEXT [OPTION]...
c_program() {
    cc -x c - -o "$FILES/bin/$1" -x none "${@:3}" <<<"$2"
}

# refused TEXT COMMAND...: it fails with that text, and the program has printed no result.
refused() {
    run ! as_user "${@:2}"
    contains "$output" "$1"
    equal "$(count_lines "$output" '^\(LAMA\|MPICH\|Open\) [0-9]')" 0
}

@test "a program with an RPATH runs on our library, and only with the option" {
    contains "$(as_user LD_LIBRARY_PATH=$OURS for-mpich)" 'MPICH 1'
    equal "$(user_script "$TWO_NODES --lama-mpi for-mpich")" "LAMA 3 $SYSTEM"
    equal "$(user_script "$TWO_NODES lama exec --mpi for-mpich")" "LAMA 3 $SYSTEM"
    equal "$(as_user srun --mpi=pmix -N2 -n4 --lama-map=node --lama-mpi for-mpich)" "LAMA 10 $SYSTEM"
    equal "$(as_user srun --mpi=pmi2 -N1 -n2 --lama-mpi for-mpich)" 'LAMA 3'
    equal "$(as_user lama exec --mpi --map core for-mpich)" 'LAMA 1'
}

@test "the option comes from a job, a preset or each component, and reaches mpiexec's ranks" {
    equal "$(batch "$TWO_NODES for-mpich; mpiexec.mpich -n 2 -ppn 1 for-mpich; srun -N1 -n1 --lama=off printenv LD_AUDIT || true" \
        -N2 --lama-mpi --error=/dev/null)" "LAMA 3 $SYSTEM"$'\n'"LAMA 3 $SYSTEM"
    equal "$(as_user salloc --quiet -n2 --lama-mpi srun --mpi=pmi2 for-mpich)" 'LAMA 3'
    equal "$(as_user srun --mpi=pmi2 -n2 --lama=ours for-mpich)" 'LAMA 3'
    equal "$(as_user salloc --quiet -N2 srun -N1 -n1 --lama-mpi printenv LD_AUDIT : -N1 -n1 --lama-mpi printenv LD_AUDIT | uniq -c | xargs)" "2 $OURS/liblama-audit.so"
}

@test "Hydra starts lama exec --mpi, and one step of a job can have its own MPI" {
    equal "$(as_user mpiexec.hydra -n 2 lama exec --mpi for-mpich </dev/null)" 'LAMA 3'
    contains "$(batch 'srun -n1 --lama=off for-mpich' --lama-mpi)" 'MPICH 1'
}

@test "alone, the option binds nothing; and it is no option of a role" {
    equal "$(as_user srun -n1 --lama-mpi sh -c 'echo ${LAMA_CPUS-none}')" none
    equal "$(as_user lama exec --mpi sh -c 'echo ${LAMA_CPUS-none}')" none
    run -2 lama plan --node pu:2 --roles '0 mpi'
    contains "$output" "'mpi' is no option of a role"
}

@test "wrappers lead to our library, load nothing of it, and keep the user's variables" {
    local wrapper='echo "$LD_PRELOAD $LD_LIBRARY_PATH $LD_AUDIT"; grep -cE "lib(mpi|uc|pmix)" /proc/$$/maps /proc/self/maps -h; exec env A=1 nice for-mpich'
    c_program own-auditor.so 'unsigned la_version(unsigned version) { return version; }' -shared
    equal "$(as_user srun -n1 --export=ALL,LD_PRELOAD=libz.so.1,LD_LIBRARY_PATH=/none,LD_AUDIT=/run/sandbox/bin/own-auditor.so \
        --lama-mpi lama exec --mpi sh -c "$wrapper" 2>&1 | xargs)" \
        "libz.so.1 /none /run/sandbox/bin/own-auditor.so:$OURS/liblama-audit.so 0 0 LAMA 1"
}

@test "dlopen gets our library by each of its names, and by a path" {
    local name
    c_program opens '#define _GNU_SOURCE
        #include <dlfcn.h>
        #include <stdio.h>
        int main(int argc, char **argv) {
            char folder[4096];
            void *library = dlopen(argv[1], RTLD_NOW);
            return !library || dlinfo(library, RTLD_DI_ORIGIN, folder) || puts(folder) < 0; }'
    for name in libmpi.so{,.12} "$SYSTEM"/libmpi{.so,ch.so.12.2.2}; do
        equal "$name $(as_user lama exec --mpi opens "$name")" "$name $OURS"
    done
    refused 'which is Open MPI' lama exec --mpi opens libmpi.so.40
}

@test "a child with much thread-local storage starts as it does without the option" {
    c_program libexports.so '__thread char seen[50000];' -shared -fPIC
    c_program libhides.so 'static __thread char hidden[90000]; char *find(void) { return hidden; }' -shared -fPIC -ftls-model=initial-exec
    c_program has-storage '#include <stdio.h>
        #include <stdlib.h>
        extern __thread char seen[];
        int main(int argc, char **argv) { return seen[0] + (printf("%s|%s|%s", argv[0], argv[1], getenv("GLIBC_TUNABLES")) < 0); }' \
        -L"$FILES/bin" -lexports -Wl,-rpath,'$ORIGIN'
    equal "$(as_user lama exec --mpi env GLIBC_TUNABLES=glibc.malloc.perturb=1 LD_PRELOAD=/run/sandbox/bin/libhides.so has-storage 'a b')" \
        'has-storage|a b|glibc.malloc.perturb=1'
}

@test "a program for Open MPI, or for an MPI that we do not know, gets a message" {
    refused 'libmpi.so.40, which is Open MPI' srun --mpi=pmix -N2 -n2 --lama-mpi sh -c for-open-mpi
    c_program libmpi.so 'int PMPI_Init(void) { return 0; }' -shared -Wl,-soname,libmpi.so,--hash-style=sysv
    c_program for-another 'int PMPI_Init(void); int main(void) { return PMPI_Init(); }' "$FILES/bin/libmpi.so" -Wl,-rpath,'$ORIGIN'
    as_user for-another
    refused 'bin/libmpi.so, which is another MPI' lama exec --mpi for-another
    contains "$(as_user lama exec --mpi ldd /run/sandbox/bin/for-open-mpi)" libmpi.so.40
}

@test "a program that has MPICH linked in gets a message, also behind a wrapper" {
    contains "$(as_user holds-mpich)" 'MPICH 1'
    refused 'holds-mpich has an MPI statically linked in' srun --mpi=pmi2 -N2 -n2 --lama-mpi sh -c holds-mpich
}

@test "a static or setuid program is refused if it uses MPI, and else runs with a warning" {
    c_program static-mpi 'int MPI_Init(void) { return 0; } int main(void) { return MPI_Init(); }' -static
    c_program static-tool 'int main(void) { return 7; }' -static
    install -m 4755 -o daemon "$FILES"/bin/{for-mpich,setuid}
    refused 'static-mpi is statically linked' srun -N2 -n2 --lama-mpi static-mpi
    refused 'static-mpi is statically linked' lama exec --mpi static-mpi
    refused 'setuid is setuid' srun --lama-mpi setuid
    run -7 as_user srun -N2 -n4 --lama-mpi static-tool
    equal "$(count_lines "$output" 'warning: .*static-tool is statically linked')" 1
}

@test "where the dynamic linker leaves us out, the other MPI refuses to start" {
    install -m 4755 -o daemon "$FILES"/bin/{for-mpich,setuid}
    refused 'which --lama-mpi cannot replace' lama exec --mpi sh -c setuid
    refused 'which --lama-mpi cannot replace' lama exec --mpi env -u LD_AUDIT holds-mpich
    refused 'which --lama-mpi cannot replace' srun --mpi=pmix --lama-mpi env -u LD_AUDIT for-open-mpi
}

@test "a node without our library fails the step, and says so" {
    local node=(nsenter --mount --target "$(slurmd_of n2)")
    [[ ! -e $(sed -n 's/^prefix = //p' "$BUILD/Makefile")/lib/lama/liblama-audit.so ]] || skip 'LAMA is installed here'
    as_root "${node[@]}" mount -t tmpfs none $OURS
    run ! as_user srun --mpi=pmi2 -N2 -n2 --lama-mpi for-mpich
    as_root "${node[@]}" umount $OURS
    contains "$output" "lama: n2: --lama-mpi: LAMA's MPI library is not installed on this node"
}

@test "lama-vrun runs under the option" {
    equal "$(vrun -N1 -n2 --lama-mpi lama-vrun --ranks 4 for-mpich)" 'LAMA 10'
}
