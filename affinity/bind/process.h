/* Binds the calling process, and reads back what the kernel made of it. Both the affinity and the
 * memory policy last across exec. */
#ifndef AFFINITY_BIND_PROCESS_H
#define AFFINITY_BIND_PROCESS_H

#include "affinity/layout/layout.h"

#include <sys/types.h>

/* Fails if the kernel refuses, or if it reads back anything else. */
bool process_bind(const struct binding *binding, enum memory_policy policy, struct error *error);

/* The affinity of a process, or with 0 the caller's, as a set that the caller frees. */
hwloc_bitmap_t process_read_cpus(pid_t process, struct error *error);

/* Sets the error if `found` is not `wanted`. `what` is a plural, such as "CPUs". */
bool binding_compare(const char *what, hwloc_const_bitmap_t wanted, hwloc_const_bitmap_t found,
                     struct error *error);

#endif
