#include "comm/abi/native.h"

#include "common/text.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct native native;
static void *library;

_Noreturn static void refuse(const char *cause)
{
    fprintf(stderr,
            "lama-mpi: libmpi_abi.so.1 needs the libmpi.so.12 of the same installation in its own "
            "folder: %s\n",
            cause);
    _exit(EXIT_FAILURE);
}

/* By its path, since the search path may lead to another MPI of that name. Under lama-vrun our own
 * path need not exist, and any folder gives the shim. */
static void open_library(void)
{
    Dl_info own;
    char real[PATH_MAX];

    if (!dladdr(&native, &own))
        refuse("it cannot find that folder");

    const char *own_path = realpath(own.dli_fname, real) ? real : own.dli_fname;
    char *path = text_format("%.*slibmpi.so.12", (int)(basename(own_path) - own_path), own_path);
    if (!path)
        refuse("out of memory");

    library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        refuse(dlerror());
    free(path);
}

void *native_find(const char *name)
{
    void *function = dlsym(library, name);

    if (!function)
        refuse(dlerror());
    return function;
}

__attribute__((constructor)) static void bind_all(void)
{
    open_library();
    native_find("AMPI_Migrate"); /* which MPICH's library lacks */
#define NATIVE_FUNCTION(name) native.name = native_find("P" #name);
#include "abi_native.inc"
}

void native_abort(const char *message)
{
    fprintf(stderr, "lama-mpi: %s\n", message);
    native.MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}
