#include "affinity/machine/cpu_kinds.h"

#if HWLOC_API_VERSION >= 0x00020400

#include <stdlib.h>
#include <string.h>

static const char *find_info(hwloc_topology_t hwloc, unsigned kind, const char *name)
{
    struct hwloc_info_s *infos = NULL;
    unsigned count = 0;

    hwloc_cpukinds_get_info(hwloc, kind, NULL, NULL, &count, &infos, 0);
    for (unsigned i = 0; i < count; i++)
        if (strcmp(infos[i].name, name) == 0)
            return infos[i].value;
    return NULL;
}

/* Whether a kind has at least 90% of the speed of the one above it. */
static bool is_nearly_as_fast(hwloc_topology_t hwloc, unsigned kind)
{
    static const char *const measures[] = {"LinuxCapacity", "FrequencyMaxMHz"};

    for (size_t i = 0; i < sizeof measures / sizeof *measures; i++) {
        const char *own = find_info(hwloc, kind, measures[i]);
        const char *above = find_info(hwloc, kind + 1, measures[i]);

        if (own && above)
            return 10 * strtod(own, NULL) >= 9 * strtod(above, NULL);
    }
    return false;
}

static bool has_core_type(hwloc_topology_t hwloc, unsigned kind, const char *type)
{
    const char *own = find_info(hwloc, kind, "CoreType");

    return own && strcmp(own, type) == 0;
}

/* Kinds are listed from the slowest up, if hwloc could rank them at all. */
bool cpu_kinds_find_performance(hwloc_topology_t hwloc, hwloc_bitmap_t cpus)
{
    int count = hwloc_cpukinds_get_nr(hwloc, 0);
    unsigned top = (unsigned)count - 1;
    int rank = -1;

    if (count >= 2)
        hwloc_cpukinds_get_info(hwloc, top, cpus, &rank, NULL, NULL, 0);

    const char *type = rank >= 0 ? find_info(hwloc, top, "CoreType") : NULL;
    hwloc_bitmap_t of_kind = hwloc_bitmap_alloc();
    bool found = of_kind != NULL;
    for (unsigned kind = top; found && rank >= 0 && kind-- > 0;) {
        if (!type && !is_nearly_as_fast(hwloc, kind))
            break;
        if (!type || has_core_type(hwloc, kind, type))
            found = hwloc_cpukinds_get_info(hwloc, kind, of_kind, NULL, NULL, NULL, 0) == 0 &&
                    hwloc_bitmap_or(cpus, cpus, of_kind) == 0;
    }
    if (rank < 0 || hwloc_bitmap_isincluded(hwloc_topology_get_topology_cpuset(hwloc), cpus))
        hwloc_bitmap_zero(cpus);
    hwloc_bitmap_free(of_kind);
    return found;
}

#else

bool cpu_kinds_find_performance(hwloc_topology_t hwloc, hwloc_bitmap_t cpus)
{
    (void)hwloc;
    (void)cpus;
    return true;
}

#endif
