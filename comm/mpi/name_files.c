#include "comm/mpi/name_files.h"

#include "comm/include/mpi.h"
#include "common/file.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEAD "lama-name version=1\n"
#define ADVICE "Set LAMA_NAMES to a folder that only you can open, and that all nodes see"

struct path {
    char text[PATH_MAX];
};

static bool find_folder(struct path *folder, bool creates, struct error *error)
{
    const char *chosen = getenv("LAMA_NAMES");
    bool is_chosen = chosen && *chosen;
    const char *start = is_chosen ? chosen : getenv("HOME");
    struct stat status;

    if (!start)
        return error_unmet(error, "there is no HOME for the folder of names. " ADVICE);
    snprintf(folder->text, sizeof folder->text, "%s%s", start, is_chosen ? "" : "/.lama-names");
    if ((creates && mkdir(folder->text, S_IRWXU) != 0 && errno != EEXIST) ||
        stat(folder->text, &status) != 0)
        return error_unmet(error, "%s: %s. " ADVICE, text_quote(folder->text).text,
                           strerror(errno));
    return (status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH))) ||
           error_unmet(error, "others can write to %s. " ADVICE, text_quote(folder->text).text);
}

/* The caller frees it. NULL if this process is in no such scope. */
static char *name_file(const struct path *folder, enum name_scope scope, const char *key)
{
    const char *job = getenv("SLURM_JOB_ID");
    unsigned number;

    if (scope == NAME_SCOPE_USER)
        return text_format("%s/%s", folder->text, key);
    return job && text_to_number(job, UINT32_MAX, &number)
               ? text_format("%s/%s.job-%u", folder->text, key, number)
               : NULL;
}

/* A reader sees either all of it, or what was there before. */
static bool replace_file(const char *path, const char *port)
{
    char *draft = text_format("%s.XXXXXX", path);
    int descriptor = draft ? mkostemp(draft, O_CLOEXEC) : -1;
    bool is_written = descriptor >= 0 && file_write_descriptor(descriptor, HEAD) &&
                      file_write_descriptor(descriptor, port);

    if (descriptor >= 0) {
        is_written = close(descriptor) == 0 && is_written && rename(draft, path) == 0;

        int cause = errno;
        if (!is_written)
            unlink(draft);
        errno = cause;
    }
    free(draft);
    return is_written;
}

bool name_files_write(const char *key, const char *port, struct error *error)
{
    struct path folder;
    bool is_written = find_folder(&folder, true, error);

    for (enum name_scope scope = 0; is_written && scope < NAME_SCOPE_COUNT; scope++) {
        char *path = name_file(&folder, scope, key);

        if (path && !replace_file(path, port))
            is_written = error_unmet(error, "cannot write to %s: %s. " ADVICE,
                                     text_quote(folder.text).text, strerror(errno));
        free(path);
    }
    return is_written;
}

static bool read_file(const char *path, char *port)
{
    char *text = path ? file_read(path, sizeof HEAD + MPI_MAX_PORT_NAME, NULL) : NULL;
    const char *name = text ? text_after(text, HEAD) : NULL;
    bool is_read = name && snprintf(port, MPI_MAX_PORT_NAME, "%s", name) < MPI_MAX_PORT_NAME;

    free(text);
    return is_read;
}

bool name_files_read(enum name_scope scope, const char *key, char *port)
{
    struct path folder;
    struct error error;
    char *path = find_folder(&folder, false, &error) ? name_file(&folder, scope, key) : NULL;
    bool is_read = read_file(path, port);

    free(path);
    return is_read;
}

bool name_files_remove(const char *key, const char *port)
{
    struct path folder;
    struct error error;
    bool has_folder = find_folder(&folder, false, &error);
    bool is_removed = false;

    for (enum name_scope scope = 0; has_folder && scope < NAME_SCOPE_COUNT; scope++) {
        char *path = name_file(&folder, scope, key);
        char found[MPI_MAX_PORT_NAME];

        is_removed |=
            path && read_file(path, found) && strcmp(found, port) == 0 && unlink(path) == 0;
        free(path);
    }
    return is_removed;
}
