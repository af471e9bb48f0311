/* This folder, doctor/, explore/ and report/markup.c are linked only into the `lama` command, and
 * METIS exits without memory anyway. So they do the same, and spare their callers the checks. */
#ifndef AFFINITY_TRAFFIC_ALLOCATE_H
#define AFFINITY_TRAFFIC_ALLOCATE_H

#include <hwloc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((returns_nonnull)) static inline void *allocated(void *memory)
{
    if (!memory) {
        fputs("lama: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* Zeroed. */
static inline void *allocate(size_t count, size_t size)
{
    return allocated(calloc(count + 1, size));
}

static inline hwloc_bitmap_t allocate_set(void)
{
    return allocated(hwloc_bitmap_alloc());
}

/* Makes room for one more in an array that has `count`, and has only ever been made by this. */
static inline void *grow(void *array, size_t count, size_t size)
{
    bool is_full = (count & (count - 1)) == 0;

    return is_full || !array ? allocated(reallocarray(array, count ? 2 * count : 1, size)) : array;
}

#endif
