#include "affinity/bind/libraries.h"

#include "common/elf_image.h"
#include "common/file.h"
#include "common/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static char *find_in(const char *start, int length, const char *folder, const char *name,
                     const char *beside)
{
    char *library = text_format("%.*s%s/%s", length, start, folder, name);
    char *other = text_format("%.*s%s/%s", length, start, folder, beside ? beside : name);
    char *found = library && other && access(library, R_OK) == 0 && access(other, R_OK) == 0
                      ? realpath(library, NULL)
                      : NULL;

    free(other);
    free(library);
    return found;
}

/* An installation may have been moved, so the ways from the plugin, from the command and from a
 * build folder come first. */
char *libraries_find(const struct task_start *task, const char *name, const char *beside)
{
    static const char *const ways[] = {"../lama", "../lib/lama", ".libs", "."};
    char *own = task->own_file ? realpath(task->own_file, NULL) : NULL;
    char *found = NULL;

    for (size_t i = 0; own && !found && i < ARRAY_LENGTH(ways); i++)
        found = find_in(own, (int)(basename(own) - own), ways[i], name, beside);
    free(own);
    return found ? found : find_in("", 0, MPILIBDIR, name, beside);
}

static bool is_listed(const char *list, const char *path)
{
    for (const char *found = list; (found = strstr(found, path)); found++)
        if ((found == list || found[-1] == ':') && strchr(":", found[strlen(path)]))
            return true;
    return false;
}

void libraries_add_to_list(struct words *changes, const struct task_start *task,
                           const char *variable, const char *path)
{
    const char *users = variables_get(task->variables, variable);

    if (!users || !is_listed(users, path))
        words_add_format(changes, "%s=%s%s%s", variable, users ? users : "",
                         users && *users ? ":" : "", path);
}

/* The dynamic linker ignores those variables for a program that gains privileges. */
static bool gains_privileges(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 &&
           (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
            ((status.st_mode & S_ISGID) && status.st_gid != getgid()) ||
            (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0));
}

/* NULL for none. The dynamic linker has no interpreter either. */
static const char *find_cause(const struct elf_image *image, const char *path)
{
    if (!elf_image_find_segment(image, PT_INTERP) && fnmatch("ld*.so*", basename(path), 0) != 0)
        return "is statically linked";
    return gains_privileges(path) ? "is setuid or has other privileges" : NULL;
}

struct obstacle libraries_find_obstacle(const struct task_start *task)
{
    char *path = task->program
                     ? file_find_program(task->program, variables_get(task->variables, "PATH"))
                     : NULL;
    struct obstacle obstacle = {0};
    struct elf_image image;

    if (path && elf_image_open(&image, path)) {
        const char *cause = find_cause(&image, path);

        if (cause)
            error_unmet(&obstacle.cause, "%s %s", text_quote(path).text, cause);
        obstacle.uses_mpi =
            cause && (memmem(image.bytes, image.size, "MPI_Init", strlen("MPI_Init")) ||
                      memmem(image.bytes, image.size, "mpi_init", strlen("mpi_init")));
        elf_image_close(&image);
    }
    free(path);
    return obstacle;
}
