/* UCX watches libc's mmap, munmap and madvise, to keep its registrations true. So those are called
 * here, and never the kernel's. */
#include "comm/vrun/system/slot.h"

#include "comm/vrun/failure.h"
#include "comm/vrun/interface.h"
#include "common/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HUGE_PAGE_BYTES (2 * MEBIBYTE)
#define UNLIMITED_STACK (1024 * MEBIBYTE)

/* Checkpoints depend on these sizes. An odd number of huge pages keeps the ranks' like addresses
 * apart in the CPU's caches and predictors, which ignore the highest bits. */
static size_t measure_slot(unsigned rank_count)
{
    size_t most = (size_t)SLOTS_SIZE / rank_count / HUGE_PAGE_BYTES;

    return ((most - 1) | 1) * HUGE_PAGE_BYTES;
}

static size_t measure_gap(size_t slot_size)
{
    return slot_size / 8 & -HUGE_PAGE_BYTES;
}

bool slot_prepare_process(struct vrun_options *options, struct error *error)
{
    size_t *size = &options->stack_size;
    size_t most = measure_slot(options->rank_count) / 4;
    struct rlimit limit;

    if (*size > most)
        return error_unmet(error, "--stack-size: with %u ranks, a stack can have %zuM at most",
                           options->rank_count, most / MEBIBYTE);
    if (*size == 0) {
        getrlimit(RLIMIT_STACK, &limit);
        *size = limit.rlim_cur == RLIM_INFINITY ? UNLIMITED_STACK : limit.rlim_cur;
        *size = *size < most ? *size : most;
    }
    *size = page_up(*size);
    return true;
}

void slot_init(struct slot *slot, int world_rank, const struct vrun_options *options)
{
    size_t size = measure_slot(options->rank_count);
    uintptr_t start = SLOTS_START + (size_t)world_rank * size;
    uintptr_t stack = start + measure_gap(size);

    *slot = (struct slot){
        .whole = {start, start + size},
        .stack = {stack, stack + options->stack_size},
        .heap_end = stack + options->stack_size,
    };
}

void slot_clear(struct slot *slot)
{
    for (size_t i = 0; i < slot->used_count; i++)
        munmap((void *)slot->used[i].start, slot->used[i].end - slot->used[i].start);
    free(slot->used);
    slot->used = NULL;
    slot->used_count = 0;
}

bool slot_holds(const struct slot *slot, uintptr_t start, size_t length)
{
    return start >= slot->stack.start && start <= slot->whole.end &&
           length <= slot->whole.end - start;
}

/* Replaces the extents that touch it with what they and it come to. */
static void mark(struct slot *slot, struct extent extent, bool is_used)
{
    struct extent all = extent;
    struct extent pieces[2];
    size_t piece_count = 0;
    size_t first = 0;

    while (first < slot->used_count && slot->used[first].end < extent.start)
        first++;

    size_t after = first;
    for (; after < slot->used_count && slot->used[after].start <= extent.end; after++) {
        all.start = slot->used[after].start < all.start ? slot->used[after].start : all.start;
        all.end = slot->used[after].end > all.end ? slot->used[after].end : all.end;
    }
    if (is_used)
        pieces[piece_count++] = all;
    if (!is_used && all.start < extent.start)
        pieces[piece_count++] = (struct extent){all.start, extent.start};
    if (!is_used && all.end > extent.end)
        pieces[piece_count++] = (struct extent){extent.end, all.end};

    if (!(slot->used = reallocarray(slot->used, slot->used_count + 2, sizeof extent)))
        host_fail("out of memory for a list of mappings");
    memmove(&slot->used[first + piece_count], &slot->used[after],
            (slot->used_count - after) * sizeof extent);
    memcpy(&slot->used[first], pieces, piece_count * sizeof extent);
    slot->used_count += piece_count - (after - first);
}

static bool is_free(const struct slot *slot, uintptr_t start, size_t length)
{
    for (size_t i = 0; i < slot->used_count; i++)
        if (slot->used[i].start < start + length && start < slot->used[i].end)
            return false;
    return slot_holds(slot, start, length);
}

/* The highest place, or 0. What could have huge pages is aligned for them. */
static uintptr_t find_room(const struct slot *slot, size_t length)
{
    uintptr_t alignment = length % HUGE_PAGE_BYTES == 0 ? HUGE_PAGE_BYTES : PAGE_BYTES;
    uintptr_t ceiling = slot->whole.end;

    for (size_t i = slot->used_count; i-- > 0; ceiling = slot->used[i].start)
        if (length <= ceiling && ((ceiling - length) & -alignment) >= slot->used[i].end)
            return (ceiling - length) & -alignment;
    return 0;
}

long slot_map(struct slot *slot, uintptr_t start, size_t length, int protection, int flags,
              int descriptor, off_t offset)
{
    if (length == 0)
        return -EINVAL;
    if (length > SLOTS_SIZE || (flags & MAP_32BIT))
        return -ENOMEM;
    length = page_up(length);
    if (!(flags & (MAP_FIXED | MAP_FIXED_NOREPLACE))) {
        start =
            is_free(slot, page_down(start), length) ? page_down(start) : find_room(slot, length);
        flags |= MAP_FIXED_NOREPLACE;
    }
    if (!slot_holds(slot, start, length))
        return -ENOMEM;
    if (mmap((void *)start, length, protection, flags & ~MAP_GROWSDOWN, descriptor, offset) ==
        MAP_FAILED)
        return -errno;
    mark(slot, (struct extent){start, start + length}, true);
    return (long)start;
}

void slot_spare_huge_pages(const struct slot *slot)
{
    madvise((void *)slot->stack.start, slot->stack.end - slot->stack.start, MADV_NOHUGEPAGE);
}

long slot_map_stack(struct slot *slot)
{
    long result = slot_map(
        slot, slot->stack.start, slot->stack.end - slot->stack.start, PROT_READ | PROT_WRITE,
        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE | MAP_NORESERVE, -1, 0);

    slot_spare_huge_pages(slot);
    return result;
}

long slot_unmap(struct slot *slot, uintptr_t start, size_t length)
{
    if (!slot_holds(slot, start, length))
        return -EINVAL;
    if (munmap((void *)start, length) != 0)
        return -errno;
    mark(slot, (struct extent){start, page_up(start + length)}, false);
    return 0;
}

/* UCX 1.13's hook for mremap drops the new address. It learns of a move by the unmapping. */
long slot_remap(struct slot *slot, uintptr_t start, size_t length, size_t new_length, int flags,
                uintptr_t new_start)
{
    if (!slot_holds(slot, start, length) || length == 0 || new_length == 0 ||
        new_length > SLOTS_SIZE || (flags & ~(MREMAP_MAYMOVE | MREMAP_FIXED)))
        return -EINVAL;
    length = page_up(length);
    new_length = page_up(new_length);
    if (!(flags & MREMAP_FIXED) && new_length <= length) {
        long result =
            new_length < length ? slot_unmap(slot, start + new_length, length - new_length) : 0;

        return result < 0 ? result : (long)start;
    }
    if (!(flags & MREMAP_FIXED))
        new_start = is_free(slot, start + length, new_length - length) ? start
                    : flags & MREMAP_MAYMOVE                           ? find_room(slot, new_length)
                                                                       : 0;
    if (!slot_holds(slot, new_start, new_length))
        return -ENOMEM;
    if (syscall(SYS_mremap, start, length, new_length,
                new_start == start ? 0 : MREMAP_MAYMOVE | MREMAP_FIXED, new_start) < 0)
        return -errno;
    if (new_start != start)
        slot_unmap(slot, start, length);
    mark(slot, (struct extent){new_start, new_start + new_length}, true);
    return (long)new_start;
}

/* ld.so makes a stack executable with PROT_GROWSDOWN, as for Fortran's internal procedures. */
long slot_protect(const struct slot *slot, uintptr_t start, size_t length, int protection)
{
    if (protection & PROT_GROWSDOWN) {
        start = slot->stack.start;
        length = slot->stack.end - start;
    }
    return mprotect((void *)start, length, protection & ~PROT_GROWSDOWN) == 0 ? 0 : -errno;
}

/* Like brk, this returns the old end if it fails. */
long slot_set_heap_end(struct slot *slot, uintptr_t end)
{
    uintptr_t old_top = page_up(slot->heap_end);
    uintptr_t new_top = page_up(end);
    bool is_done = end >= slot->stack.end && slot_holds(slot, end, 0);

    if (is_done && new_top > old_top)
        is_done = slot_map(slot, old_top, new_top - old_top, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) >= 0;
    else if (is_done && new_top < old_top)
        is_done = slot_unmap(slot, new_top, old_top - new_top) == 0;
    if (is_done)
        slot->heap_end = end;
    return (long)slot->heap_end;
}

/* At the limit, even one page fails. It has a protection that no neighbour has, so it cannot merge.
 */
const char *slot_explain(int cause)
{
    char *pages = mmap(NULL, 3 * PAGE_BYTES, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool is_at_limit =
        pages == MAP_FAILED || mprotect(pages + PAGE_BYTES, PAGE_BYTES, PROT_EXEC) != 0;

    if (pages != MAP_FAILED)
        munmap(pages, 3 * PAGE_BYTES);
    return cause == ENOMEM && is_at_limit ? "this process has all the mappings that it may have. "
                                            "Use more processes, or raise vm.max_map_count"
                                          : strerror(cause);
}
