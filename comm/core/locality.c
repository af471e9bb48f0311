#include "comm/core/locality.h"

#include "common/file.h"
#include "common/text.h"

#include <glob.h>
#include <hwloc.h>
#include <stdlib.h>

static void parse_list(char *text, hwloc_bitmap_t cpus)
{
    if (!text || hwloc_bitmap_list_sscanf(cpus, strsep(&text, "\n")) != 0)
        hwloc_bitmap_zero(cpus);
}

static void read_list(int cpu, const char *pattern, hwloc_bitmap_t cpus)
{
    char path[128];
    glob_t found;
    char *text = NULL;

    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/%s", cpu, pattern);
    if (glob(path, 0, NULL, &found) == 0) {
        text = file_read(found.gl_pathv[0], MEBIBYTE, NULL);
        globfree(&found);
    }
    parse_list(text, cpus);
    free(text);
}

void locality_read_affinity(pid_t pid, hwloc_bitmap_t cpus)
{
    static const char label[] = "\nCpus_allowed_list:\t";
    char path[64] = "/proc/thread-self/status";

    if (pid)
        snprintf(path, sizeof path, "/proc/%d/status", pid);

    char *status = file_read(path, MEBIBYTE, NULL);
    char *line = status ? strstr(status, label) : NULL;
    parse_list(line ? line + strlen(label) : NULL, cpus);
    free(status);
}

void locality_read_core(int cpu, hwloc_bitmap_t cpus)
{
    read_list(cpu, "topology/thread_siblings_list", cpus);
}

static int find_holder(hwloc_const_bitmap_t own, const char *pattern, hwloc_bitmap_t holder)
{
    read_list(hwloc_bitmap_first(own), pattern, holder);
    return hwloc_bitmap_isincluded(own, holder) ? hwloc_bitmap_first(holder) : -1;
}

struct locality locality_find(void)
{
    hwloc_bitmap_t own = hwloc_bitmap_alloc();
    hwloc_bitmap_t holder = hwloc_bitmap_alloc();
    struct locality locality = {-1, -1};

    if (own && holder) {
        locality_read_affinity(0, own);
        locality.l3 = find_holder(own, "cache/index3/shared_cpu_list", holder);
        locality.numa_node = find_holder(own, "node[0-9]*/cpulist", holder);
    }
    hwloc_bitmap_free(own);
    hwloc_bitmap_free(holder);
    return locality;
}
