#include "affinity/bind/cpuset.h"

#include "affinity/bind/process.h"
#include "affinity/request/cpulist.h"
#include "common/file.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    REMOVAL_TRIES = 100,
    REMOVAL_PAUSE_MICROSECONDS = 10000
};

static char *read_setting(const char *folder, const char *name)
{
    char *path = text_format("%s/%s", folder, name);
    char *value = path ? file_read(path, 16 * MEBIBYTE, NULL) : NULL;

    free(path);
    return value;
}

static bool write_setting(const char *folder, const char *name, const char *value,
                          struct error *error)
{
    char *path = value ? text_format("%s/%s", folder, name) : NULL;
    int descriptor = path ? open(path, O_WRONLY | O_CLOEXEC) : -1;
    bool written = descriptor >= 0 && file_write_descriptor(descriptor, value);

    if (!written)
        error_unmet(error, "the kernel refuses %s for %s/%s: %s",
                    text_quote(value ? value : "a value").text, text_quote(folder).text, name,
                    strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    free(path);
    return written;
}

static bool lists_cpuset(char *controllers)
{
    while (controllers)
        if (strcmp(strsep(&controllers, ","), "cpuset") == 0)
            return true;
    return false;
}

/* Reads the lines ID:CONTROLLERS:PATH of /proc/PID/cgroup. A v1 hierarchy with the controller wins
 * over v2's line, which names none. */
static const char *find_path(char *lines, bool *is_v2)
{
    const char *path = NULL;

    while (lines) {
        char *rest = strsep(&lines, "\n");

        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        if (!rest)
            continue;
        *is_v2 = !*controllers;
        if (*is_v2)
            path = rest;
        else if (lists_cpuset(controllers))
            return rest;
    }
    *is_v2 = true;
    return path;
}

static char *find_folder(const char *path, bool is_v2)
{
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    struct mntent mount;
    char strings[2 * PATH_MAX];
    char *folder = NULL;

    while (mounts && !folder && getmntent_r(mounts, &mount, strings, sizeof strings)) {
        if (strcmp(mount.mnt_type, is_v2 ? "cgroup2" : "cgroup") != 0)
            continue;
        folder = text_format("%s%s", mount.mnt_dir, path);

        char *cpus = folder ? read_setting(folder, "cpuset.cpus") : NULL;
        if (!cpus) {
            free(folder);
            folder = NULL;
        }
        free(cpus);
    }
    if (mounts)
        endmntent(mounts);
    return folder;
}

bool cpuset_find(pid_t process, struct cpuset *cpuset)
{
    char process_folder[sizeof "/proc/-2147483648"];

    snprintf(process_folder, sizeof process_folder, "/proc/%d", process);

    char *lines = read_setting(process_folder, "cgroup");
    const char *path = find_path(lines, &cpuset->is_v2);
    cpuset->folder = path ? find_folder(path, cpuset->is_v2) : NULL;
    free(lines);
    return cpuset->folder != NULL;
}

bool cpuset_narrow(const struct cpuset *cpuset, hwloc_const_bitmap_t cpus, struct error *error)
{
    char *list = cpulist_format(cpus);
    bool written = write_setting(cpuset->folder, "cpuset.cpus", list, error);

    free(list);
    if (!written)
        return false;

    list = read_setting(cpuset->folder,
                        cpuset->is_v2 ? "cpuset.cpus.effective" : "cpuset.effective_cpus");
    hwloc_bitmap_t found = list ? cpulist_parse(text_trim(list), error) : NULL;
    bool narrowed = found ? binding_compare("a cpuset of CPUs", cpus, found, error)
                          : error_unmet(error, "cannot read back the CPUs of %s",
                                        text_quote(cpuset->folder).text);
    hwloc_bitmap_free(found);
    free(list);
    return narrowed;
}

/* A v1 cpuset takes no process until it has both CPUs and memory. */
static bool fill_child(const struct cpuset *child, const struct cpuset *parent,
                       hwloc_const_bitmap_t cpus, pid_t process, struct error *error)
{
    char *memory = read_setting(parent->folder, "cpuset.mems");
    char *number = text_format("%d", process);
    bool filled = cpuset_narrow(child, cpus, error) &&
                  write_setting(child->folder, "cpuset.mems", memory, error) &&
                  write_setting(child->folder, "cgroup.procs", number, error);

    free(memory);
    free(number);
    return filled;
}

char *cpuset_create_child(const struct cpuset *parent, const char *name, hwloc_const_bitmap_t cpus,
                          pid_t process, struct error *error)
{
    struct cpuset child = {.folder = text_format("%s/%s", parent->folder, name)};

    if (!child.folder || mkdir(child.folder, 0755) != 0)
        error_unmet(error, "cannot make a cpuset in %s: %s", text_quote(parent->folder).text,
                    strerror(errno));
    else if (fill_child(&child, parent, cpus, process, error))
        return child.folder;
    else
        rmdir(child.folder);
    free(child.folder);
    return NULL;
}

static void move_processes_up(const char *folder)
{
    char *processes = read_setting(folder, "cgroup.procs");
    struct error ignored; /* a process may end at any moment */

    for (char *rest = processes; rest && *rest;)
        write_setting(folder, "../cgroup.procs", strsep(&rest, "\n"), &ignored);
    free(processes);
}

bool cpuset_remove(const char *folder)
{
    /* Processes that are forking or dying keep a cgroup busy for a moment. */
    for (int tries = 0; tries < REMOVAL_TRIES; tries++) {
        move_processes_up(folder);
        if (rmdir(folder) == 0 || errno == ENOENT)
            return true;
        usleep(REMOVAL_PAUSE_MICROSECONDS);
    }
    return false;
}
