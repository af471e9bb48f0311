/* hwloc's binding functions need a loaded topology, which a task has no other use for. The system
 * calls take the same words as an hwloc bitmap holds, so we make them directly. */
#include "affinity/bind/process.h"

#include "affinity/bounds.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"

#include <errno.h>
#include <limits.h>
#include <linux/mempolicy.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    WORD_BITS = sizeof(unsigned long) * CHAR_BIT,
    MASK_WORDS = (MOST_OS_INDEX + 1) / WORD_BITS,
    /* The kernel takes node masks of at most a page, and counts their bits one too high. */
    NODE_MASK_BITS = 4096 * CHAR_BIT,
};

struct mask {
    unsigned long words[MASK_WORDS];
};

static struct mask mask_from_set(hwloc_const_bitmap_t set)
{
    struct mask mask;

    hwloc_bitmap_to_ulongs(set, MASK_WORDS, mask.words);
    return mask;
}

static hwloc_bitmap_t set_from_mask(const struct mask *mask, struct error *error)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc();

    if (set && hwloc_bitmap_from_ulongs(set, MASK_WORDS, mask->words) == 0)
        return set;
    hwloc_bitmap_free(set);
    error_no_memory(error);
    return NULL;
}

bool binding_compare(const char *what, hwloc_const_bitmap_t wanted, hwloc_const_bitmap_t found,
                     struct error *error)
{
    return hwloc_bitmap_isequal(wanted, found) ||
           error_unmet(error, "the kernel was given %s %s, and reads back %s", what,
                       cpulist_quote(wanted).text, cpulist_quote(found).text);
}

static bool refuse_binding(const char *what, hwloc_const_bitmap_t wanted, struct error *error)
{
    const char *cause = strerror(errno);

    return error_unmet(error, "the kernel refuses %s %s: %s", what, cpulist_quote(wanted).text,
                       cause);
}

hwloc_bitmap_t process_read_cpus(pid_t process, struct error *error)
{
    struct mask mask = {0};

    if (syscall(SYS_sched_getaffinity, process, sizeof mask.words, mask.words) >= 0)
        return set_from_mask(&mask, error);
    error_unmet(error, "cannot read the affinity: %s", strerror(errno));
    return NULL;
}

static bool bind_cpus(hwloc_const_bitmap_t cpus, struct error *error)
{
    struct mask mask = mask_from_set(cpus);

    if (syscall(SYS_sched_setaffinity, 0, sizeof mask.words, mask.words) != 0)
        return refuse_binding("CPUs", cpus, error);

    hwloc_bitmap_t found = process_read_cpus(0, error);
    bool bound = found && binding_compare("CPUs", cpus, found, error);
    hwloc_bitmap_free(found);
    return bound;
}

static int mode_for(enum memory_policy policy, hwloc_const_bitmap_t nodes)
{
    if (policy == MEMORY_LOCAL || policy == MEMORY_HBM)
        return MPOL_BIND;
    if (policy == MEMORY_INTERLEAVE)
        return MPOL_INTERLEAVE;
    /* MPOL_PREFERRED names one node. With several, each thread prefers that of its own CPU. */
    return hwloc_bitmap_weight(nodes) == 1 ? MPOL_PREFERRED : MPOL_LOCAL;
}

static bool bind_memory(hwloc_const_bitmap_t nodes, enum memory_policy policy, struct error *error)
{
    int mode = mode_for(policy, nodes);
    struct mask mask = mask_from_set(nodes);
    struct mask found_mask = {0};
    int found_mode;

    if (syscall(SYS_set_mempolicy, mode, mode == MPOL_LOCAL ? NULL : mask.words,
                (unsigned long)NODE_MASK_BITS) != 0 ||
        syscall(SYS_get_mempolicy, &found_mode, found_mask.words, (unsigned long)NODE_MASK_BITS,
                NULL, 0UL) != 0)
        return refuse_binding("NUMA nodes", nodes, error);
    if (mode == MPOL_LOCAL)
        return true; /* it has no nodes, and kernels before 5.14 read it back as another mode */
    if (found_mode != mode)
        return error_unmet(error, "the kernel reads back another memory policy than it was given");

    hwloc_bitmap_t found = set_from_mask(&found_mask, error);
    bool bound = found && binding_compare("NUMA nodes", nodes, found, error);
    hwloc_bitmap_free(found);
    return bound;
}

bool process_bind(const struct binding *binding, enum memory_policy policy, struct error *error)
{
    return bind_cpus(binding->cpus, error) &&
           (policy == MEMORY_NONE || bind_memory(binding->memory, policy, error));
}
