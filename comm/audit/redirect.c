#include "comm/audit/redirect.h"

#include "comm/audit/object.h"
#include "common/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Libraries that must all come from one folder. */
struct family {
    const char *const *sonames;
    char folder[PATH_MAX]; /* with its slash; empty until that is known */
};

static const char *const mpi_sonames[] = {
    "libmpi.so.12",    "libmpich.so.12",    "libmpifort.so.12", "libmpichfort.so.12",
    "libmpicxx.so.12", "libmpichcxx.so.12", "libmpi_abi.so.1",  NULL};
static const char *const ucx_sonames[] = {"libucm.so.0", "libucs.so.0", "libuct.so.0",
                                          "libucp.so.0", NULL};
static const char *const libevent_sonames[] = {"libevent_core-2.1.so.7", "libevent_extra-2.1.so.7",
                                               "libevent_pthreads-2.1.so.7", NULL};

/* MPI's folder is ours. Each other family's is that of its first library, whoever has loaded it. */
static struct family families[] = {
    {.sonames = mpi_sonames}, {.sonames = ucx_sonames}, {.sonames = libevent_sonames}};
static struct family *const mpi = &families[0];

/* libmpi.so.12 is also meant by libmpi.so.12.6.1 and by libmpi.so. */
static bool can_mean(const char *name, const char *soname)
{
    const char *more = text_after(name, soname);
    const char *version = text_after(soname, name);

    return (more && (!*more || *more == '.')) || (version && version == strrchr(soname, '.'));
}

/* The family's library that a name or a path can mean, or NULL. */
static const char *find_soname(const struct family *family, const char *path)
{
    const char *const *soname = family->sonames;

    while (*soname && !can_mean(basename(path), *soname))
        soname++;
    return *soname;
}

static void settle(struct family *family, const char *path)
{
    char *resolved = realpath(path, NULL);

    if (resolved)
        snprintf(family->folder, sizeof family->folder, "%.*s",
                 (int)(basename(resolved) - resolved), resolved);
    free(resolved);
}

void redirect_start(const char *own_path)
{
    settle(mpi, own_path);
}

bool redirect_is_ours(const char *path)
{
    return text_after(path, mpi->folder) == basename(path);
}

void redirect_note(const char *path)
{
    for (struct family *family = families; family < families + ARRAY_LENGTH(families); family++)
        if (!*family->folder && find_soname(family, path))
            settle(family, path);
}

/* Whoever opens libmpi.so, as mpi4py's wheels do, goes on to find out what it is. But a program
 * that was linked against that name is for an MPI without versions, such as HPE's MPT. */
static bool is_for_another_interface(const char *wanted, const char *soname,
                                     const struct link_map *asker)
{
    return strlen(basename(wanted)) < strlen(soname) && object_needs(asker, wanted);
}

const char *redirect_find(const char *wanted, const struct link_map *asker)
{
    static char path[PATH_MAX + NAME_MAX];

    for (struct family *family = families; family < families + ARRAY_LENGTH(families); family++) {
        const char *soname = *family->folder ? find_soname(family, wanted) : NULL;

        if (!soname || is_for_another_interface(wanted, soname, asker))
            continue;
        snprintf(path, sizeof path, "%s%s", family->folder, soname);
        if (access(path, F_OK) == 0)
            return path;
    }
    return wanted;
}
