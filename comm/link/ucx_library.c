#include "comm/link/ucx_library.h"

#include "common/text.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each is linked against those before it, so the dynamic linker has to search for none. */
static const char *const parts[] = {"libucm.so.0", "libucs.so.0", "libuct.so.0", "libucp.so.0"};

struct folder {
    char path[PATH_MAX];
};

static bool find_loaded(struct folder *folder)
{
    void *handle = dlopen(parts[0], RTLD_LAZY | RTLD_NOLOAD);

    return handle && dlinfo(handle, RTLD_DI_ORIGIN, folder->path) == 0;
}

static bool find_on_search_path(struct folder *folder)
{
    const char *rest = secure_getenv("LD_LIBRARY_PATH");

    for (int length; rest && *rest; rest += length + (rest[length] != '\0')) {
        length = (int)strcspn(rest, ":;");
        snprintf(folder->path, sizeof folder->path, "%.*s/%s", length, rest, parts[0]);
        if (length > 0 && length < PATH_MAX && access(folder->path, R_OK) == 0) {
            folder->path[length] = '\0';
            return true;
        }
    }
    return false;
}

static void *load_part(const struct folder *folder, const char *part)
{
    char path[sizeof folder->path + NAME_MAX];

    snprintf(path, sizeof path, "%s/%s", folder->path, part);
    return dlopen(path, RTLD_LAZY);
}

/* The handle of libucp, through which the functions of all parts are found. */
static void *load_parts(const struct folder *folder, struct error *error)
{
    void *handle = NULL;

    /* libucm calls back into libucs. If it is linked with -z now, it loads only with that. */
    load_part(folder, parts[0]);
    for (size_t i = 1; i < ARRAY_LENGTH(parts); i++) {
        if (!(handle = load_part(folder, parts[i]))) {
            error_unmet(error,
                        "cannot load UCX: %s. Install it on this node, or put its folder on "
                        "LD_LIBRARY_PATH",
                        text_quote(dlerror()).text);
            return NULL;
        }
    }
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++) {
        if (load_part(folder, parts[i]) != dlopen(parts[i], RTLD_LAZY | RTLD_NOLOAD)) {
            error_unmet(error,
                        "the UCX in %s would be mixed with the program's %s. Start the program "
                        "with --lama-mpi, or put the folder of its UCX on LD_LIBRARY_PATH",
                        text_quote(folder->path).text, parts[i]);
            return NULL;
        }
    }
    return handle;
}

bool ucx_library_load(struct ucx_library *library, struct error *error)
{
    static const struct {
        const char *name;
        size_t offset;
    } functions[] = {
#define DESCRIBE(name) {#name, offsetof(struct ucx_library, name)},
        UCX_FUNCTIONS(DESCRIBE)
#undef DESCRIBE
    };
    struct folder folder;

    if (!find_loaded(&folder) && !find_on_search_path(&folder))
        folder = (struct folder){UCX_LIBDIR};

    void *handle = load_parts(&folder, error);
    for (size_t i = 0; handle && i < ARRAY_LENGTH(functions); i++) {
        void *function = dlsym(handle, functions[i].name);

        if (!function)
            return error_unmet(error,
                               "the UCX in %s is too old: it lacks %s. Give the program UCX 1.13 "
                               "or later, or name such a libucp.so.0 in LD_PRELOAD",
                               text_quote(folder.path).text, functions[i].name);
        memcpy((char *)library + functions[i].offset, (void *)&function, sizeof function);
    }
    return handle != NULL;
}
