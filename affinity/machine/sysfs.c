#include "affinity/machine/sysfs.h"

#include "common/file.h"
#include "common/text.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool sysfs_is_live(hwloc_topology_t hwloc)
{
    return hwloc_topology_is_thissystem(hwloc) || getenv("HWLOC_FSROOT");
}

__attribute__((format(printf, 3, 0))) static bool
make_path(char path[PATH_MAX], hwloc_topology_t hwloc, const char *format, va_list arguments)
{
    const char *root = getenv("HWLOC_FSROOT");
    int length = snprintf(path, PATH_MAX, "%s", root ? root : "");

    errno = ENOENT;
    return sysfs_is_live(hwloc) && length < PATH_MAX &&
           vsnprintf(path + length, (size_t)(PATH_MAX - length), format, arguments) <
               PATH_MAX - length;
}

char *sysfs_read(hwloc_topology_t hwloc, const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    bool has_path = make_path(path, hwloc, format, arguments);
    va_end(arguments);
    return has_path ? file_read(path, MEBIBYTE, NULL) : NULL;
}

char *sysfs_find_name(hwloc_topology_t hwloc, const char *format, ...)
{
    char pattern[PATH_MAX];
    char target[PATH_MAX] = "";
    glob_t found;
    va_list arguments;

    va_start(arguments, format);
    bool has_path = make_path(pattern, hwloc, format, arguments);
    va_end(arguments);
    if (!has_path || glob(pattern, 0, NULL, &found) != 0)
        return NULL;

    bool is_link = readlink(found.gl_pathv[0], target, sizeof target - 1) > 0;
    char *name = strdup(basename(is_link ? target : found.gl_pathv[0]));
    globfree(&found);
    return name;
}

const char *sysfs_find_value(const char *text, const char *key)
{
    for (; text && *text; text = strchrnul(text, '\n'), text += *text == '\n') {
        const char *rest = text_after(text, key);

        if (rest && (*rest == ' ' || *rest == '\t'))
            return text_skip_blanks(rest);
    }
    return NULL;
}
