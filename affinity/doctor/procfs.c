#include "affinity/doctor/procfs.h"

#include "affinity/machine/sysfs.h"
#include "affinity/traffic/allocate.h"
#include "common/file.h"
#include "common/text.h"

#include <dirent.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* As proc(5) numbers them. */
enum {
    FIELD_STATE = 3,
    FIELD_PARENT = 4,
    FIELD_USER_TIME = 14,
    FIELD_SYSTEM_TIME,
    FIELD_CHILD_USER_TIME,
    FIELD_CHILD_SYSTEM_TIME,
    FIELD_PROCESSOR = 39
};

struct path {
    char text[sizeof "/proc/4294967295/task/4294967295/numa_maps"];
};

static struct path make_path(unsigned process, unsigned thread, const char *name)
{
    struct path path;

    if (thread)
        snprintf(path.text, sizeof path.text, "/proc/%u/task/%u/%s", process, thread, name);
    else
        snprintf(path.text, sizeof path.text, "/proc/%u/%s", process, name);
    return path;
}

FILE *procfs_open(unsigned process, const char *name)
{
    return fopen(make_path(process, 0, name).text, "re");
}

char *procfs_read(unsigned process, const char *name)
{
    return file_read(make_path(process, 0, name).text, MEBIBYTE, NULL);
}

/* The name is in parentheses, and may hold some itself. */
static bool parse_stat(char *text, struct task_stat *stat)
{
    const char *name = strchr(text, '(');
    char *rest = strrchr(text, ')');
    double fields[FIELD_PROCESSOR + 1] = {0};
    double tick = 1.0 / (double)sysconf(_SC_CLK_TCK);

    if (!name || !rest || strlen(rest) < strlen(") S "))
        return false;

    char state = rest[2];
    snprintf(stat->name, sizeof stat->name, "%.*s", (int)(rest - name - 1), name + 1);
    rest += strlen(") S");
    for (int field = FIELD_STATE + 1; field <= FIELD_PROCESSOR; field++)
        fields[field] = strtod(rest, &rest);
    stat->is_runnable = state == 'R';
    stat->parent = (unsigned)fields[FIELD_PARENT];
    stat->seconds = (fields[FIELD_USER_TIME] + fields[FIELD_SYSTEM_TIME]) * tick;
    stat->child_seconds = (fields[FIELD_CHILD_USER_TIME] + fields[FIELD_CHILD_SYSTEM_TIME]) * tick;
    stat->cpu = (unsigned)fields[FIELD_PROCESSOR];
    return state != 'Z' && state != 'X';
}

bool procfs_read_stat(unsigned process, unsigned thread, struct task_stat *stat)
{
    char *text = file_read(make_path(process, thread, "stat").text, MEBIBYTE, NULL);
    bool is_read = text && parse_stat(text, stat);

    free(text);
    return is_read;
}

/* The list ends at the end of its line. */
static bool parse_cpus(const char *list, hwloc_bitmap_t cpus)
{
    char *line = list ? allocated(strndup(list, strcspn(list, "\n"))) : NULL;
    bool is_parsed = line && *line && hwloc_bitmap_list_sscanf(cpus, line) == 0;

    free(line);
    return is_parsed;
}

bool procfs_read_status(unsigned process, unsigned thread, hwloc_bitmap_t cpus, double *sleeps)
{
    char *text = file_read(make_path(process, thread, "status").text, MEBIBYTE, NULL);
    const char *switches = sysfs_find_value(text, "voluntary_ctxt_switches:");
    bool is_read = parse_cpus(sysfs_find_value(text, "Cpus_allowed_list:"), cpus);

    *sleeps = switches ? strtod(switches, NULL) : 0;
    free(text);
    return is_read;
}

bool procfs_read_variables(unsigned process, struct words *variables)
{
    size_t length = 0;
    char *text = file_read(make_path(process, 0, "environ").text, 64 * MEBIBYTE, &length);

    if (!text)
        return false;
    for (size_t at = 0; at < length; at += strlen(text + at) + 1)
        words_add(variables, text + at);
    free(text);
    return true;
}

unsigned *procfs_list(unsigned process)
{
    DIR *folder = opendir(process ? make_path(process, 0, "task").text : "/proc");
    unsigned *ids = NULL;
    size_t count = 0;

    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        ids = grow(ids, count, sizeof *ids);
        count += text_to_number(entry->d_name, INT_MAX, &ids[count]);
    }
    if (folder)
        closedir(folder);
    ids = grow(ids, count, sizeof *ids);
    ids[count] = 0;
    return ids;
}

bool procfs_read_cpuset(unsigned process, hwloc_bitmap_t cpus)
{
    static const char *const places[][2] = {{"", "cpuset.cpus.effective"},
                                            {"/cpuset", "cpuset.effective_cpus"}}; /* v2, v1 */
    char *group = procfs_read(process, "cpuset");
    char *job = group ? strstr(group, "/job_") : NULL;
    bool is_read = false;

    if (job)
        *strchrnul(job + 1, '/') = '\0';
    for (size_t i = 0; group && !is_read && i < ARRAY_LENGTH(places); i++) {
        char *path = allocated(
            text_format("/sys/fs/cgroup%s%s/%s", places[i][0], text_trim(group), places[i][1]));
        char *list = file_read(path, MEBIBYTE, NULL);

        is_read = parse_cpus(list, cpus);
        free(list);
        free(path);
    }
    free(group);
    return is_read;
}
