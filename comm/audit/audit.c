/* liblama-audit.so, which --lama-mpi puts into LD_AUDIT; see rtld-audit(7). In every process of a
 * task, the dynamic linker asks it before it looks for a library, and tells it what it has opened.
 * It has a namespace and a libc of its own, so the program sees nothing of it.
 *
 * It has no la_symbind() and no hooks for the PLT, which would slow the program's calls. */
#include "comm/audit/object.h"
#include "comm/audit/redirect.h"
#include "comm/audit/static_tls.h"
#include "common/elf_image.h"
#include "common/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REBUILD                                                                                    \
    "Build it with lama-mpicc, or against a shared MPICH, or leave out --lama-mpi (lama exec "     \
    "--mpi)"

/* The dynamic linker holds its lock around all calls. */
static struct static_tls static_tls;
static bool has_started;
static bool is_only_listing; /* for ldd */

/* To fail only the dlopen() would let a program go on without MPI, as one of many single ranks. */
static _Noreturn void refuse_library(const struct link_map *library)
{
    dprintf(STDERR_FILENO,
            "lama: %s loads %s, which is %s, and LAMA's MPI library cannot take its place. " REBUILD
            "\n",
            text_quote(program_invocation_name).text, text_quote(library->l_name).text,
            object_defines(library, "ompi_mpi_comm_world") ? "Open MPI" : "another MPI");
    _exit(EXIT_FAILURE);
}

static _Noreturn void refuse_executable(void)
{
    dprintf(STDERR_FILENO,
            "lama: %s has an MPI statically linked in, and LAMA's MPI library cannot take its "
            "place. " REBUILD "\n",
            text_quote(program_invocation_name).text);
    _exit(EXIT_FAILURE);
}

/* It asks for PMPI_Init, since profilers and the stubs of serial builds define MPI_Init too.
 * lama-vrun has our library inside it, and is known by AMPI_Migrate. */
static bool exports_another_mpi(const struct link_map *object)
{
    return object_defines(object, "PMPI_Init") && !redirect_is_ours(object->l_name) &&
           !object_defines(object, "AMPI_Migrate");
}

/* An executable seldom exports its functions, but keeps its texts even when it is stripped. These
 * are in every MPICH from 3.1 on, with its descendants, and in every Open MPI. */
static bool executable_holds_mpi(void)
{
    static const char *const marks[] = {"MPIR_PARAM_BCAST_SHORT_MSG_SIZE",
                                        "mpi_init:startup:internal-failure"};
    struct elf_image image;
    bool holds = false;
    size_t size;

    if (!elf_image_open(&image, "/proc/self/exe"))
        return false;

    const void *texts = elf_image_find_section(&image, ".rodata", &size);
    for (size_t i = 0; texts && !holds && i < ARRAY_LENGTH(marks); i++)
        holds = memmem(texts, size, marks[i], strlen(marks[i]) + 1);
    elf_image_close(&image);
    return holds;
}

unsigned la_version(unsigned version)
{
    Dl_info self;

    if (!dladdr(&has_started, &self))
        return 0;
    redirect_start(self.dli_fname);
    static_tls = static_tls_start();
    is_only_listing = getenv("LD_TRACE_LOADED_OBJECTS");
    /* The versions differ only in the hooks that we do not have. */
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* NOLINTBEGIN(readability-non-const-parameter, performance-no-int-to-ptr): link.h has it so */

/* The original name comes before any RPATH. A cookie is its object's link_map. */
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    return (char *)(flag == LA_SER_ORIG ? redirect_find(name, (struct link_map *)*cookie) : name);
}

unsigned la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie)
{
    (void)lmid;
    (void)cookie;
    redirect_note(map->l_name);
    if (is_only_listing)
        return 0;
    if (!*map->l_name && (exports_another_mpi(map) || executable_holds_mpi()))
        refuse_executable();
    if (exports_another_mpi(map))
        refuse_library(map);
    if (!has_started && strchr(map->l_name, '/'))
        static_tls_reserve(&static_tls, map);
    return 0;
}

void la_activity(uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    has_started |= flag == LA_ACT_CONSISTENT;
}

/* NOLINTEND(readability-non-const-parameter, performance-no-int-to-ptr) */
