/* The rest of the shim: the library's variables, and what the host needs of the rank's own libc. */
#include "comm/mpi/markers.h"
#include "comm/vrun/interface.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int *const MPI_UNWEIGHTED = MARKER_UNWEIGHTED;
int *const MPI_WEIGHTS_EMPTY = MARKER_WEIGHTS_EMPTY;
struct MPIR_T_pvar_handle_s *const MPI_T_PVAR_ALL_HANDLES = MARKER_ALL_HANDLES;
int *MPI_F_STATUS_IGNORE;
int *MPI_F_STATUSES_IGNORE;
void *MPI_F08_STATUS_IGNORE;
void *MPI_F08_STATUSES_IGNORE;

extern const char shim_names[];
void shim_greet(struct shim_table *table);

/* MPI_Free_mem knows its own memory by the seal. */
struct block {
    uintptr_t seal;
    max_align_t bytes[];
};

static void *allocate(size_t size)
{
    struct block *block = malloc(sizeof *block + size);

    if (!block)
        return NULL;
    block->seal = ~(uintptr_t)block;
    return block->bytes;
}

static bool deallocate(void *address)
{
    struct block *block = (struct block *)address - 1;

    if (block->seal != ~(uintptr_t)block)
        return false;
    *(volatile uintptr_t *)&block->seal = 0;
    free(block);
    return true;
}

static void flush(void)
{
    fflush(NULL);
}

__attribute__((constructor)) static void greet(void)
{
    static struct shim_table table = {INTERFACE_VERSION, shim_names, allocate,
                                      deallocate,        flush,      {0}};

    shim_greet(&table);
}
