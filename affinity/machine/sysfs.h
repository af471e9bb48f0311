/* What the kernel of a live node says in /sys and /proc, beyond what hwloc reports without the
 * vendors' libraries. A node is live if hwloc has read it from those files, which HWLOC_FSROOT
 * moves for us as for hwloc. Elsewhere every call here gives NULL with errno ENOENT. */
#ifndef AFFINITY_MACHINE_SYSFS_H
#define AFFINITY_MACHINE_SYSFS_H

#include <hwloc.h>
#include <stdbool.h>

bool sysfs_is_live(hwloc_topology_t hwloc);

/* A file's text. The caller frees it; NULL with errno set on failure. */
char *sysfs_read(hwloc_topology_t hwloc, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The name of the first file that matches a shell pattern, or of the file that it links to. The
 * caller frees it; NULL if there is none. */
char *sysfs_find_name(hwloc_topology_t hwloc, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* What follows `key` and its blanks at the start of a line of `text`; NULL for no such line. */
const char *sysfs_find_value(const char *text, const char *key);

#endif
