#include "affinity/bind/drop_in.h"

#include "common/elf_image.h"
#include "common/file.h"
#include "common/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define AUDITOR "liblama-audit.so"
#define STOP "lama: this program has its own MPI which --lama-mpi cannot replace. Is it static?"

/* The auditor never sees a static or setuid program that a wrapper starts. But any MPICH or Open
 * MPI refuses these values in MPI_Init. Most repeat the first or the last; MPICH before 3.4 knows
 * only the second. */
static char *const stoppers[] = {"MPIR_PARAM_BARRIER_INTRA_ALGORITHM=" STOP,
                                 "MPIR_PARAM_ERROR_CHECKING=" STOP, "OMPI_MCA_hook=" STOP, NULL};

/* The auditor's path, which the caller frees, if the library is there too. */
static char *find_auditor_in(const char *start, int length, const char *folder)
{
    char *library = text_format("%.*s%s/libmpi.so.12", length, start, folder);
    char *auditor = text_format("%.*s%s/" AUDITOR, length, start, folder);
    char *found = library && auditor && access(library, R_OK) == 0 && access(auditor, R_OK) == 0
                      ? realpath(auditor, NULL)
                      : NULL;

    free(auditor);
    free(library);
    return found;
}

/* An installation may have been moved, so the ways from the plugin, from the command and from a
 * build folder come first. */
static char *find_auditor(const char *own_file)
{
    static const char *const ways[] = {"../lama", "../lib/lama", ".libs", "."};
    char *own = own_file ? realpath(own_file, NULL) : NULL;
    char *found = NULL;

    for (size_t i = 0; own && !found && i < ARRAY_LENGTH(ways); i++)
        found = find_auditor_in(own, (int)(basename(own) - own), ways[i]);
    free(own);
    return found ? found : find_auditor_in("", 0, MPILIBDIR);
}

static bool is_listed(const char *list, const char *path)
{
    for (const char *found = list; (found = strstr(found, path)); found++)
        if ((found == list || found[-1] == ':') && strchr(":", found[strlen(path)]))
            return true;
    return false;
}

static bool add_auditor(struct words *changes, const struct drop_in *task, struct error *error)
{
    const char *users = variables_get(task->variables, "LD_AUDIT");
    char *auditor = find_auditor(task->own_file);
    bool added = false;

    if (!auditor)
        error_unmet(error,
                    "%smpi: LAMA's MPI library is not installed on this node, or you cannot read "
                    "it: " MPILIBDIR " needs libmpi.so.12 and " AUDITOR
                    ". Ask the administrator, or leave the option out",
                    task->prefix);
    else if (strchr(auditor, ':'))
        error_unmet(error, "%smpi: LD_AUDIT cannot name %s. Install LAMA in a path without a colon",
                    task->prefix, text_quote(auditor).text);
    else
        added = true;
    if (added && !(users && is_listed(users, auditor)))
        words_add_format(changes, "LD_AUDIT=%s%s%s", users ? users : "", users && *users ? ":" : "",
                         auditor);
    free(auditor);
    return added;
}

/* The dynamic linker ignores LD_AUDIT for a program that gains privileges. */
static bool gains_privileges(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 &&
           (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
            ((status.st_mode & S_ISGID) && status.st_gid != getgid()) ||
            (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0));
}

/* Why the auditor will not be loaded, or NULL. The dynamic linker has no interpreter either. */
static const char *find_obstacle(const struct elf_image *image, const char *path)
{
    if (!elf_image_find_segment(image, PT_INTERP) && fnmatch("ld*.so*", basename(path), 0) != 0)
        return "is statically linked";
    return gains_privileges(path) ? "is setuid or has other privileges" : NULL;
}

static bool check_program(const struct drop_in *task, const char *path, struct error *warning,
                          struct error *error)
{
    struct elf_image image;

    if (!elf_image_open(&image, path))
        return true;

    const char *obstacle = find_obstacle(&image, path);
    bool uses_mpi = obstacle && (memmem(image.bytes, image.size, "MPI_Init", strlen("MPI_Init")) ||
                                 memmem(image.bytes, image.size, "mpi_init", strlen("mpi_init")));
    elf_image_close(&image);
    if (obstacle)
        error_unmet(uses_mpi ? error : warning,
                    "%smpi: %s %s, so LAMA's MPI library cannot get under it. %s", task->prefix,
                    text_quote(path).text, obstacle,
                    uses_mpi ? "Build a plain, dynamically linked program, or leave the option out"
                             : "It runs, as it does not seem to use MPI");
    return !uses_mpi;
}

bool drop_in_describe(struct words *changes, const struct drop_in *task, struct error *warning,
                      struct error *error)
{
    char *path = task->program
                     ? file_find_program(task->program, variables_get(task->variables, "PATH"))
                     : NULL;
    bool can_run =
        add_auditor(changes, task, error) && (!path || check_program(task, path, warning, error));

    free(path);
    words_add_all(changes, stoppers);
    return can_run;
}
