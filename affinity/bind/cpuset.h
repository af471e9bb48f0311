/* Cpuset cgroups, which hold a binding against taskset and MPI libraries. The caller decides which
 * cgroups are safe to touch. */
#ifndef AFFINITY_BIND_CPUSET_H
#define AFFINITY_BIND_CPUSET_H

#include "common/error.h"

#include <hwloc.h>
#include <sys/types.h>

struct cpuset {
    char *folder; /* the caller frees it */
    bool is_v2;
};

/* The cgroup of a process, as the kernel names it. False if it has no cpuset controller. */
bool cpuset_find(pid_t process, struct cpuset *cpuset);

/* Narrows a cgroup to `cpus`, and reads back what is in effect: cgroup v2 accepts CPUs outside the
 * parent's without a word. */
bool cpuset_narrow(const struct cpuset *cpuset, hwloc_const_bitmap_t cpus, struct error *error);

/* Cgroup v1: makes the child `name` with `cpus` and the parent's memory, and moves the process in.
 * Returns its folder, for cpuset_remove() and free(). On failure no cgroup is left. */
char *cpuset_create_child(const struct cpuset *parent, const char *name, hwloc_const_bitmap_t cpus,
                          pid_t process, struct error *error);

/* Moves what is left in such a child up to its parent, and removes it. */
bool cpuset_remove(const char *folder);

#endif
