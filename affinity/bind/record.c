#include "affinity/bind/record.h"

#include "common/text.h"
#include "common/variables.h"

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DISPATCHER "liblama-pmpi.so"

char *record_make_absolute(const char *path)
{
    char *folder = *path && *path != '/' ? getcwd(NULL, 0) : NULL;
    char *absolute = folder ? text_format("%s/%s", folder, path) : strdup(path);

    free(folder);
    return absolute;
}

/* Without the dispatcher, a program on LAMA's own MPI library is still recorded. */
bool record_describe(struct words *changes, const struct task_start *task,
                     const struct request *request, struct error *error)
{
    if (!request->record)
        return !request->timeline ||
               error_malformed(error, "%stimeline is a part of a recording. Add %srecord=FILE",
                               task->prefix, task->prefix);

    struct obstacle obstacle = libraries_find_obstacle(task);
    char *dispatcher = libraries_find(task, DISPATCHER, NULL);
    char *path = record_make_absolute(request->record);
    bool can_record = false;

    if (!path)
        error_no_memory(error);
    else if (obstacle.uses_mpi)
        error_unmet(error,
                    "%srecord: %s, so no recorder can get under it. Build a plain, dynamically "
                    "linked program, or leave the option out",
                    task->prefix, obstacle.cause.text);
    else if (dispatcher && strpbrk(dispatcher, ": "))
        error_unmet(
            error,
            "%srecord: LD_PRELOAD cannot name %s. Install LAMA in a path without a colon or "
            "a blank",
            task->prefix, text_quote(dispatcher).text);
    else
        can_record = true;
    if (can_record && dispatcher && !request->mpi)
        libraries_add_to_list(changes, task, "LD_PRELOAD", dispatcher);
    if (can_record)
        words_add_format(changes, RECORDING_VARIABLE "=%s", path);
    if (can_record && request->timeline)
        words_add(changes, TIMELINE_VARIABLE "=yes");
    free(path);
    free(dispatcher);
    return can_record;
}

/* NFS answers stat() from its cache, unless the folder and the file have just been opened. */
struct stat record_look(const char *path)
{
    char *copy = strdup(path);
    DIR *folder = copy ? opendir(dirname(copy)) : NULL;
    struct stat status = {0};

    if (folder)
        closedir(folder);
    free(copy);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return status;

    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        fstat(descriptor, &status);
        close(descriptor);
    }
    return status;
}

static bool is_unchanged(const struct stat *file, const struct stat *before)
{
    return file->st_ino == before->st_ino && file->st_mtim.tv_sec == before->st_mtim.tv_sec &&
           file->st_mtim.tv_nsec == before->st_mtim.tv_nsec;
}

bool record_check(const char *path, const struct stat *before, const char *prefix,
                  struct error *warning)
{
    struct stat file = record_look(path);
    bool is_new = !is_unchanged(&file, before);

    /* What went into a pipe or a device cannot be seen. */
    if (text_after(path, "/dev/") && !text_after(path, "/dev/shm/"))
        return true;
    if (file.st_mode && (!S_ISREG(file.st_mode) || (is_new && file.st_size > 0)))
        return true;
    error_unmet(warning, "nothing was recorded in %s%s. ", text_quote(path).text,
                file.st_size > 0 ? ", which still has an earlier recording" : "");
    if (is_new)
        error_append(warning, "The program has started MPI, and has not come through MPI_Finalize");
    else if (!prefix)
        error_append(warning, RECORDING_VARIABLE " alone records only programs on LAMA's MPI "
                                                 "library. --lama-record=FILE works with any");
    else
        error_append(warning,
                     "No program came through MPI_Init and MPI_Finalize of a shared MPI library "
                     "with the variables that %srecord sets, or this host does not see rank 0's "
                     "files",
                     prefix);
    return false;
}
