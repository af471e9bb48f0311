#include "comm/mpi/spawn_command.h"

#include "common/text.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The caller frees it. */
static char *make_absolute(const char *path)
{
    char *here = *path == '/' ? NULL : getcwd(NULL, 0);
    char *absolute = here ? text_format("%s/%s", here, path) : strdup(path);

    free(here);
    return absolute;
}

static bool is_of_type(const char *path, mode_t type)
{
    struct stat status;

    return path && stat(path, &status) == 0 && (status.st_mode & S_IFMT) == type &&
           access(path, X_OK) == 0;
}

/* In a list of folders with colons, which may be NULL. The caller frees the path. */
static char *search(const char *folders, const char *command)
{
    char *copy = folders ? strdup(folders) : NULL;
    char *found = NULL;

    for (char *rest = copy; rest && !found;) {
        const char *folder = strsep(&rest, ":");
        char *path = text_format("%s/%s", *folder ? folder : ".", command);

        found = is_of_type(path, S_IFREG) ? make_absolute(path) : NULL;
        free(path);
    }
    free(copy);
    return found;
}

static char *find_command(const char *command, const struct info *info)
{
    const char *const places[] = {info_find(info, "path"),
                                  strchr(command, '/') ? NULL : getenv("PATH"),
                                  info_find(info, "wdir"), "."};
    char *found = NULL;

    if (*command == '/')
        return is_of_type(command, S_IFREG) ? strdup(command) : NULL;
    for (size_t i = 0; !found && i < ARRAY_LENGTH(places); i++)
        found = search(places[i], command);
    return found;
}

/* Returns whether they name hosts, whose files we cannot see from here. */
static bool add_hosts(struct words *hints, const struct info *info)
{
    static const char *const keys[] = {"host", "hosts", "hostfile"};

    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++) {
        if (info_find(info, keys[i])) {
            words_add(hints, keys[i]);
            words_add(hints, info_find(info, keys[i]));
        }
    }
    return hints->count > 0;
}

static bool add_folder(struct words *hints, const char *given, bool may_be_elsewhere,
                       struct error *error)
{
    char *folder = given ? make_absolute(given) : getcwd(NULL, 0);
    bool is_usable = !given || may_be_elsewhere || is_of_type(folder, S_IFDIR);

    if (folder) {
        words_add(hints, "wdir");
        words_add(hints, folder);
    }
    free(folder);
    return is_usable || error_unmet(error, "wdir=%s is no folder", text_quote(given).text);
}

static bool add_handler(struct words *variables, const struct info *info, struct error *error)
{
    static const char *const handlers[] = {INITIAL_HANDLER_WORDS};
    const char *handler = info_find(info, "mpi_initial_errhandler");

    for (size_t i = 0; handler && i < ARRAY_LENGTH(handlers); i++) {
        if (text_is_word(handler, handlers[i])) {
            words_add_format(variables, "LAMA_MPI_INITIAL_ERRHANDLER=%s", handlers[i]);
            return true;
        }
    }
    return !handler || error_malformed(error, "mpi_initial_errhandler=%s is no predefined handler",
                                       text_quote(handler).text);
}

/* A launcher takes no variables for a spawn, so env sets them. The children get the launcher's own,
 * which lack what `lama exec --mpi` has given us: they would start on the program's MPICH. */
static bool add_program(struct words *command, const char *path, const struct info *info,
                        struct error *error)
{
    static const char *const inherited[] = {"LD_AUDIT", "MPIR_PARAM_BARRIER_INTRA_ALGORITHM",
                                            "MPIR_PARAM_ERROR_CHECKING", "OMPI_MCA_hook"};
    const char *auditors = getenv("LD_AUDIT");

    words_add(command, "/usr/bin/env");
    for (size_t i = 0; i < ARRAY_LENGTH(inherited); i++)
        if (auditors && strstr(auditors, "liblama-audit.so") && getenv(inherited[i]))
            words_add_format(command, "%s=%s", inherited[i], getenv(inherited[i]));
    if (!add_handler(command, info, error))
        return false;
    /* env would take such a path for one more variable. */
    if (strchr(path, '='))
        words_add_all(command, (char *[]){"nice", "-n0", "--", NULL});
    words_add(command, path);
    return true;
}

bool spawn_command_prepare(struct boot_program *program, const char *command,
                           char *const *arguments, const struct info *info, struct error *error)
{
    bool may_be_elsewhere = add_hosts(&program->hints, info);

    if (!add_folder(&program->hints, info_find(info, "wdir"), may_be_elsewhere, error))
        return false;

    char *path = find_command(command, info);
    if (!path && !may_be_elsewhere)
        return error_unmet(error, "there is no program %s. Give its path, or the info key path",
                           text_quote(command).text);

    bool is_added = add_program(&program->command, path ? path : command, info, error);
    words_add_all(&program->command, arguments);
    free(path);
    return is_added &&
           ((!program->command.incomplete && !program->hints.incomplete) || error_no_memory(error));
}
