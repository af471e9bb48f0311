# The program that makes the prototypes, the entry points and the shim's list from comm/table.
# shellcheck disable=SC2016 # the table has dollar signs of its own
load ../common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

generate() {
    "$BUILD/mpi-generator" "$@"
}

# refused MESSAGE LINE...
refused() {
    printf '%s\n' 'kind number int $' 'kind list int $[]' '    check check($, $1)' "${@:2}" >bad.table
    run -1 generate entry-points bad.table
    contains "$output" "$1"
}

@test "one entry gives each form under both names, with the communicator's check first" {
    cat >sample.table <<'TABLE'
include "sample.h"
kind number int $
    check note(&call, $)
kind comm int $
    first
    check note(&call, $)
kind doubled int *$
    object int $
    after *$given = 2 * $
form plain
    does $
form nonblocking number extra
    name MPI_I$lower
    does $ + extra

function MPI_Add number left, comm comm,
        doubled sum
    forms plain nonblocking
    with sum = left + comm
export MPII_Other
TABLE
    generate prototypes sample.table >prototypes.h
    generate entry-points sample.table >sample.c
    cat >sample.h <<'C'
#include "prototypes.h"
#include <stdio.h>
#define MPI_SUCCESS 0
struct call { int result; };
static struct call call_begin(const char *name) { printf(" %s", name); return (struct call){0}; }
#define call_lacks_lock(is_anytime) 0
#define call_lock()
#define call_unlock()
static int note(struct call *call, int value) { printf(" %d", value); return !(call->result = value < 0); }
int main(void)
{
    int sum = 0;
    MPI_Add(1, 2, &sum), printf(" = %d;", sum);
    PMPI_Iadd(1, 2, &sum, 4), printf(" = %d;", sum);
    return MPI_Iadd(-1, 2, &sum, 4) != 1 || sum != 14;
}
C
    cc sample.c -o sample
    run -0 ./sample
    equal "$output" ' PMPI_Add 2 1 = 6; PMPI_Iadd 2 1 4 = 14; PMPI_Iadd 2 -1'
    equal "$(generate shim sample.table | paste -sd ,)" \
        'FUNCTION PMPI_Add,PUBLIC_NAME MPI_Add,FUNCTION PMPI_Iadd,PUBLIC_NAME MPI_Iadd,FUNCTION MPII_Other'
}

@test "a mistake in the table is named, with its line" {
    refused "bad.table:4: there is no kind 'numbr'" 'function MPI_F numbr n' '    does f()'
    refused "bad.table:5: a function has no 'dose'" 'function MPI_F' '    dose f()'
    refused "bad.table:4: MPI_F needs one of 'does' and 'returns'" 'function MPI_F'
    refused "bad.table:5: there is no form 'odd'" 'function MPI_F' '    forms odd' '    with f()'
    refused "values names 'm', which is no parameter" 'function MPI_F number n, list values(m)' '    does f()'
    refused 'values names too few parameters' 'function MPI_F list values' '    does f()'
    refused 'a comma must follow n' 'function MPI_F number n number m' '    does f()'
    refused 'bad.table:4: there is already a kind number' 'kind number long $'
    refused "'fnuction' is none of" 'fnuction MPI_F'
    run -1 generate shim missing.table
    contains "$output" 'cannot read missing.table'
}

@test "lama-vrun's shim has all that the library exports" {
    [[ -e $BUILD/vrun-shim.so ]] || skip 'this machine has no virtual ranks'
    exports() { nm --dynamic --defined-only --format=just-symbols "$1" | sort; }
    equal "$(exports "$BUILD/vrun-shim.so")" "$(exports "$BUILD/.libs/libmpi.so")"
}
