/* A rank's part of the address space, which is the same in every process:
 *
 *     a wide gap | the stack | the heap, growing up ...   ... mappings, from the top down
 *
 * The functions that stand for system calls return what those would: a result, or minus the error.
 */
#ifndef COMM_VRUN_SYSTEM_SLOT_H
#define COMM_VRUN_SYSTEM_SLOT_H

#include "comm/vrun/options.h"
#include "common/error.h"

#include <stdint.h>
#include <sys/types.h>

#define PAGE_BYTES ((uintptr_t)4096)

static inline uintptr_t page_down(uintptr_t address)
{
    return address & ~(PAGE_BYTES - 1);
}

static inline uintptr_t page_up(uintptr_t address)
{
    return page_down(address + PAGE_BYTES - 1);
}

struct extent {
    uintptr_t start;
    uintptr_t end;
};

struct slot {
    struct extent whole;
    struct extent stack;
    uintptr_t heap_end;
    struct extent *used; /* ascending, and apart */
    size_t used_count;
};

/* Fixes the host's stack size. Fails if the slots are too small for it. */
bool slot_prepare_process(struct vrun_options *options, struct error *error);

void slot_init(struct slot *slot, int world_rank, const struct vrun_options *options);

/* Unmaps all of it. */
void slot_clear(struct slot *slot);

/* Whether those bytes lie above the gap. */
bool slot_holds(const struct slot *slot, uintptr_t start, size_t length);

/* For a stack that has just been mapped, which would otherwise take 2 MB from its first byte on. */
void slot_spare_huge_pages(const struct slot *slot);

long slot_map_stack(struct slot *slot);
long slot_map(struct slot *slot, uintptr_t start, size_t length, int protection, int flags,
              int descriptor, off_t offset);
long slot_unmap(struct slot *slot, uintptr_t start, size_t length);
long slot_remap(struct slot *slot, uintptr_t start, size_t length, size_t new_length, int flags,
                uintptr_t new_start);
long slot_protect(const struct slot *slot, uintptr_t start, size_t length, int protection);
long slot_set_heap_end(struct slot *slot, uintptr_t end);

/* strerror(), but it knows when a mapping has failed for the kernel's limit on their number. */
const char *slot_explain(int cause);

#endif
